/** One run of a reviewer's script. */
export interface ScriptRun {
  outcome: string;
  exitCode: number | null;
  output: { stdout: string; stderr: string };
}

/** The shell's codes for a program that it cannot start, or cannot find. */
const NOT_STARTED = [126, 127];

/** The shell, or an interpreter that was given the code inline, could not read the script itself. */
const BAD_SYNTAX =
  /^\S*sh: (-c: )?(line )?\d+: (syntax error|bad substitution|.*(illegal|invalid) option|.*: (command )?not found$)|^\[(eval|stdin)\]:\d+\n.*\n.*\n+(.*\n+)?SyntaxError|^ *File "<(string|stdin)>", line \d+\n(.*\n){1,2}(Syntax|Indentation)Error/im;

/** An interpreter's words for a file or module that it was to run, or the shell's for one to read. */
const MISSING = [
  /(?:cannot open|can't open(?: file)?|cannot find (?:module|package)|no module named|could not find|file or directory not found:) ['"]?([^\s'":]+)/gi,
  /^\S+: (?:line \d+: )?([^\s:]+): No such file or directory$/gm,
];

/** Whether a red script failed for a reason of its own, before it could test anything. */
export function cannotRun(script: string, { exitCode, output }: ScriptRun): boolean {
  if (NOT_STARTED.includes(exitCode ?? 0) || BAD_SYNTAX.test(output.stderr)) return true;
  const missing = MISSING.flatMap((pattern) => [...output.stderr.matchAll(pattern)]);
  return missing.some(([, path = '']) => script.includes(path.split('/').at(-1) || path));
}

export const failAlike = (a: ScriptRun, b: ScriptRun): boolean =>
  a.outcome === b.outcome && a.exitCode === b.exitCode && lastWordsOf(a) === lastWordsOf(b);

/** Times, addresses and temporary paths differ from run to run. */
const lastWordsOf = ({ output: { stdout, stderr } }: ScriptRun): string =>
  (stderr.trim() || stdout.trim())
    .split('\n')
    .at(-1)
    ?.split(/\s+/)
    .filter((word) => !/[\d/]/.test(word))
    .join(' ') ?? '';
