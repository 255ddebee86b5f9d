import { lastWordsOf } from '../words.ts';

/** One run of a reviewer's script. */
export interface ScriptRun {
  outcome: string;
  exitCode: number | null;
  output: { stdout: string; stderr: string };
}

/** The shell's codes for a program that it cannot start, or cannot find. */
const NOT_STARTED = [126, 127];

/** The shell could not follow the script itself, or an interpreter could not read the code that it was given inline. */
const BAD_SCRIPT =
  /^\S*sh: (-c: )?(line )?\d+: |^\[(eval|stdin)\]:\d+\n.*\n.*\n+(.*\n+)?SyntaxError|^ *File "<(string|stdin)>", line \d+\n(.*\n){1,2}(Syntax|Indentation)Error/m;

/** The file that Python, Node or a shell could not parse. */
const UNPARSED =
  /^ *File "(.+)", line \d+\n(?:.*\n){1,2}(?:Syntax|Indentation)Error|^(\S+):\d+\n(?:.*\n){2,4}SyntaxError|^(\S+): (?:line )?\d+: [Ss]yntax error/m;

/** An interpreter's words for a file or module that it was to run, or the shell's for one to read. */
const MISSING = [
  /(?:cannot open|can't open(?: file)?|cannot find (?:module|package)|no module named|could not find|file or directory not found:) ['"]?([^\s'":]+)/gi,
  /^\S+: (?:line \d+: )?([^\s:]+): No such file or directory$/gm,
];

/** Whether a red script failed for a reason of its own, before it could test anything. */
export function cannotRun(script: string, { exitCode, output }: ScriptRun): boolean {
  if (NOT_STARTED.includes(exitCode ?? 0) || BAD_SCRIPT.test(output.stderr)) return true;
  const unparsed = UNPARSED.exec(output.stderr)?.slice(1).find(Boolean)?.split('/').at(-1);
  const written = [...script.matchAll(/>\s*["']?([^\s"';]+)/g)].map(([, path = '']) => path.split('/').at(-1));
  if (unparsed && written.includes(unparsed)) return true;
  const missing = MISSING.flatMap((pattern) => [...output.stderr.matchAll(pattern)]);
  return missing.some(([, path = '']) => script.includes(path.split('/').at(-1) || path));
}

export const failAlike = (a: ScriptRun, b: ScriptRun): boolean =>
  a.outcome === b.outcome && a.exitCode === b.exitCode && lastWordsOf(a.output) === lastWordsOf(b.output);
