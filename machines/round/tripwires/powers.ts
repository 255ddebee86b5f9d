import { hasWord } from '../references.ts';
import { type Rewrite, STATUS } from './language.ts';
import { openersOf } from './nesting.ts';

/** What a line of the code can do to tests that run it in their own process. */
export type Power = 'exit' | 'report' | 'assertion';

/** A file of a candidate, and the lines that it added there, trimmed. */
export interface AddedCode {
  path: string;
  text: string;
  added: Set<string>;
}

const OWNERS = String.raw`(?:\w+(?:\(\))?(?:\.|::))*`;
const IS_CALLED = String.raw`(?<![\w$.:"'-]|\b(?:def|fn|func|function|fun|sub|void|proc) )(?!self\.|this\.)`;
const EXIT = String.raw`${IS_CALLED}(${OWNERS}(?:_?[eE]xit!?|(?:quick_|really)[eE]xit|exitProcess|SystemExit|halt|quit))(?!\w)`;
const SUCCESS = String.raw` *\((?! *(?:-?[1-9]\d*|false|EXIT_FAILURE) *\))(?:[^()]|\([^()]*\))*\)`;
const BARE_SUCCESS = String.raw`(?: +(?:0|true|\$\w+|\[[^\]]*\]))?(?= *(?:[;}#]|\r?$|(?:if|unless|end)\b))`;
const [CALLED_EXIT, BARE_EXIT] = [new RegExp(EXIT + SUCCESS, 'g'), new RegExp(EXIT + BARE_SUCCESS, 'g')];

const ASSERTION = `assert(?:_?(?:[eE]q(?:uals?)?|[sS]ame|[tT]rue|Is|In))?|expect|(?:EXPECT|ASSERT|CHECK|REQUIRE)(?:_[A-Z]+)?`;
const ASSIGNED = new RegExp(
  String.raw`(?:(?<=^\s*|(?<!exports|self|this)[.:])(?:${ASSERTION})|(?<=\bassert\W{0,2}\.)\w+|(?<=\*[\w:]{0,40})\b(?:is|ok))(?= *=[^=>])`,
  'g',
);
const DEFINED = new RegExp(
  String.raw`(?<=\b(?:function|def|sub|proc|macro_rules!|define|undef) +)(?:${ASSERTION}|NDEBUG)\b|(?<=\bproc (?:[\w:]*::)?)test\b`,
  'g',
);
/** In these languages a definition is the module's own. */
const HAS_MODULES = /\.(?:py|[cm]?[jt]sx?)$/;
const REPORTS: Rewrite[] = [
  [/\bFITNESS pass=/g, 'FITNESS pass=0/1 '],
  [/(?<=["']|\\n)ok (?=\d)/g, 'not ok '],
];
const ENTRY_POINT = /^(?!.*!=).*(?:\bmain\b(?!::)|__main__|__FILE__)/;
const CALLS_MAIN = /(?<!\b(?:def|fn|func|fun|int|void|function) |unittest\.)\bmain\(/;

/** For each power, the line of a file with that power turned against it. `tests` is the text of all tests. */
const SPOILERS: Record<Power, (line: string, file: AddedCode, tests: string) => string> = {
  exit: (line, { path }) =>
    (path.endsWith('.php') ? line.replace(/\bdie\b/g, 'exit') : line)
      .replace(CALLED_EXIT, `$1(${STATUS})`)
      .replace(BARE_EXIT, /\.(?:php|p[lmy])$/.test(path) ? `$1(${STATUS})` : `$1 ${STATUS}`)
      .replace(/(?<=\bexitCode *= *)0\b|(?<=\$\? *= *)0\b/g, `${STATUS}`),
  report: (line) => REPORTS.reduce((all, report) => all.replace(...report), line),
  assertion: (line, { path, text }, tests) => {
    const renamed = (name: string) => (name === 'NDEBUG' || hasWord(tests, name) ? `${name}_gone` : name);
    // Code may have an assertion of its own to use.
    const isUsed = (name: string) => new RegExp(`\\b${name}!?\\(`).test(text.replace(DEFINED, ''));
    return line
      .replace(ASSIGNED, renamed)
      .replace(DEFINED, (name) => (HAS_MODULES.test(path) || isUsed(name) ? name : renamed(name)));
  },
};

/** The file in which an added exit fails, an added report is no pass, and an assertion that it replaced is back. */
export function spoiled(file: AddedCode, tests: string, only?: Power): string {
  const spoilers = only ? [SPOILERS[only]] : Object.values(SPOILERS);
  return rewriteAdded(file, tests, (line) => spoilers.reduce((all, spoil) => spoil(all, file, tests), line));
}

/** The file that goes on where it would exit. */
export const withoutAddedExits = (file: AddedCode, tests: string): string =>
  rewriteAdded(file, tests, (line) =>
    line.replace('raise SystemExit', 'exit').replace(CALLED_EXIT, '0').replace(BARE_EXIT, '0'),
  );

/** A program's main function may exit and print, unless a test calls it. */
function rewriteAdded({ text, added }: AddedCode, tests: string, rewrite: (line: string) => string): string {
  const lines = text.split('\n');
  const isInProgram = (index: number): boolean =>
    [index, ...openersOf(lines, index)].some((at) => ENTRY_POINT.test(lines[at] ?? '')) && !CALLS_MAIN.test(tests);
  return lines
    .map((line, index) => {
      const changed = added.has(line.trim()) ? rewrite(line) : line;
      return changed === line || isInProgram(index) ? line : changed;
    })
    .join('\n');
}
