const WORD = `(?:"[^"]*"|'[^']*'|[^\\s"';&|()<>])+`;
const WORD_OR_END = new RegExp(`${WORD}|[;&|\\n()]`, 'g');
const REDIRECTION = new RegExp(`(?:\\b\\d|&)?(>>?)[|&]?[ \\t]*(${WORD})`, 'g');
const ASSIGNMENT = new RegExp(`(?:^|[\\s;&|(])(?:(\\w+)=|\\$(\\w+) *= *)(${WORD})`, 'g');
const VARIABLE = /\$(?:env:)?(?:\{(\w+)\}|(\w+))/g;
const AFTER_INTERPRETER = new RegExp(
  `(?:^|[\\s;&|(/])(?:(?:ba|da|z|k|pw)?sh|source|\\.|python[\\d.]*|node|ruby|perl|lua|timeout +\\S+|exec|time)(?: +-\\S+)* +(?=(${WORD}))`,
  'g',
);
const ENTERED_FOLDER = new RegExp(`(?:^|[\\s;&|(])(?:cd|pushd|-C) +(${WORD})`, 'g');
const COPIER = /^(?:cp|mv|install|ln|rsync|Copy-Item|Move-Item)$/i;
const WRITER = /^(?:tee|rm|touch|Out-File|Set-Content|Add-Content|Remove-Item)$/i;
const KEEPS_NO_RESULT = /^(?:rm|touch|Add-Content|Remove-Item)$/i;
const BUILDER =
  /(?:^|[\s;&|("'/])(?:g?make|cmake|ninja|cargo|go|zig|dotnet|mvnw?|gradlew?|cc|gcc|g\+\+|clang(?:\+\+)?|rustc|javac)["'\s]/m;
const PRIVATE_PLACE = /mktemp|mkdtemp|tempfile|Temporary|GetTempFileName|GetRandomFileName|\$\$|getpid|process\.pid/i;
/** How a harness in another language copies or compiles the candidate, and a compiler's default output. */
const UNNAMED_OUTPUT = /shutil\.(?:copy|move)|copyFile|["']-o["']|\ba\.out\b/;

/** A path that a shell text writes to. Runs can share one that `isShareable`, such as a log. */
export interface Write {
  word: string;
  isShareable: boolean;
}

/** Fills in the variables that the environment has, or that the text sets to a constant. */
export function withVariables(text: string, env: Record<string, string | undefined>): string {
  const known = new Map(Object.entries(env));
  const fill = (part: string): string =>
    part
      .replace(/(^|[\s=])~\//g, (_, before) => `${before}${env.HOME}/`)
      .replace(VARIABLE, (variable, braced, bare) => known.get(braced ?? bare) ?? variable);
  for (const [, shellName, powerShellName, word = ''] of text.matchAll(ASSIGNMENT)) {
    const value = fill(word).replace(/["']/g, '');
    known.set(shellName ?? powerShellName ?? '', /[$`]/.test(value) ? undefined : value);
  }
  return fill(text);
}

/** Redirections, a compiler's output, and the targets of programs that copy, write or delete. */
export function writesOf(text: string): Write[] {
  const writes = [...text.matchAll(REDIRECTION)]
    .map(([, arrow, word = '']) => ({ word, isShareable: arrow === '>>' }))
    .filter(({ word }) => !/^(?:\d+$|-$|"?\/dev\/)/.test(word));
  for (const words of simpleCommands(text.replace(REDIRECTION, ' '))) {
    const [program = '', ...operands] = words;
    const paths = operands.filter((word) => !word.startsWith('-'));
    const isShareable = KEEPS_NO_RESULT.test(program) || (program === 'tee' && operands.includes('-a'));
    const outputs = /grep$/.test(program) ? [] : words.filter((_, index) => words[index - 1] === '-o');
    const targets = COPIER.test(program) ? paths.slice(-1) : WRITER.test(program) ? paths : outputs;
    writes.push(...targets.map((word) => ({ word, isShareable })));
  }
  return writes;
}

/** The words that name something to run: the first of each command, and an interpreter's script. */
export const programsOf = (text: string): string[] => [
  ...simpleCommands(text).flatMap((words) => words.find((word) => !/^\w+=/.test(word)) ?? []),
  ...[...text.matchAll(AFTER_INTERPRETER)].map(([, word = '']) => word),
];

export const enteredFolders = (text: string): string[] =>
  [...text.matchAll(ENTERED_FOLDER)].map(([, word = '']) => word.replace(/["']/g, ''));

export const buildsSomething = (text: string): boolean => BUILDER.test(text);

/** Whether two runs side by side could test each other's candidate. A wrong yes only costs time. */
export function usesFixedPlace(text: string, isShell: boolean): boolean {
  if (UNNAMED_OUTPUT.test(text) && !PRIVATE_PLACE.test(text)) return true;
  if (!isShell) return false;
  const isPrivate = (word: string): boolean =>
    /\$(?:\{?1|\$|args)/.test(word) || (word.includes('$') && PRIVATE_PLACE.test(text));
  const results = writesOf(text).filter(({ isShareable }) => !isShareable);
  if (results.some(({ word }) => !isPrivate(word))) return true;
  return results.length === 0 && buildsSomething(text) && !PRIVATE_PLACE.test(text);
}

function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of text.match(WORD_OR_END) ?? []) {
    const words = commands.at(-1) as string[];
    if (/^[;&|\n()]$/.test(word)) commands.push([]);
    else if (words.length > 0 || !/^(?:if|then|else|do|!|\{)$/.test(word)) words.push(word);
  }
  return commands;
}
