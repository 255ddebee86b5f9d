export type LackKind =
  | 'shell-syntax'
  | 'syntax'
  | 'program'
  | 'permission'
  | 'file'
  | 'import'
  | 'python-module'
  | 'library'
  | 'script'
  | 'workspace'
  | 'option'
  | 'target'
  | 'cargo-test'
  | 'filter'
  | 'tests';

/** Something that a run says is missing or broken. Whether a plan can supply it is another question. */
export interface Lack {
  kind: LackKind;
  name: string;
  /** The file that asked for it. */
  by?: string;
  /** The run's own words. */
  words: string;
}

/** How bash and dash begin a complaint, with the script that they were running. */
const SHELL = String.raw`^(?:(?:\S*/)?(?:ba|da)?sh: (?:line \d+: |\d+: )?|(?<by>[^\s:]+): (?:line )?\d+: )(?:eval: |exec: )?`;
const byShell = (rest: string): RegExp => new RegExp(SHELL + rest, 'gm');

/** What a parser says, as against the same error from code that ran. */
const UNPARSED =
  'Unexpected (?!.*JSON)|[Mm]issing |Invalid (?:or unexpected|left|shorthand)|Identifier |Illegal |Unterminated |await is only';

const SIGNS: [LackKind, RegExp][] = [
  // Only the shell that runs the command goes by these names. Any other may have been given code under test.
  ['shell-syntax', /^(?:\/\S*\/bash: -c|sh: eval): line \d+: (?:syntax error|unexpected EOF).*/gm],
  ['syntax', /^(?<name>[^\s:]+): (?:line )?\d+: (?:[Ss]yntax error|unexpected EOF).*/gm],
  ['syntax', new RegExp(String.raw`^(?<name>[^\s:][^\n:]*):\d+\n(?:.*\n){0,4}?SyntaxError: (?:${UNPARSED}).*`, 'gm')],
  ['syntax', /^File "(?<name>[^"]+)", line \d+\n(?:.*\n){0,3}?(?:Syntax|Indentation|Tab)Error: .*/gm],
  ['syntax', /^SyntaxError: (?<name>[^\n:]+): .*\(\d+:\d+\)/gm],
  ['syntax', /^FAIL +(?<name>\S+).*\n.*(?:Parse fail|Failed to parse source).*(?:\n.*)?/gm],
  ['syntax', /^(?<name>[^\s:]+):\d+:\d+: ERROR: (?:Expected|Unexpected|Unterminated) .*/gm],
  ['syntax', /\[PARSE_ERROR\].*\n.*?\[ ?(?<name>[^\s:]+):\d+:\d+ ?\]/g],
  ['syntax', /^(?<name>[^\s:]+\.go):\d+:\d+: (?:syntax error|expected .*, found|missing ',').*/gm],
  ['syntax', /^error: (?:.* delimiter|expected (?:one of|expression|`;`)).*\n--> (?<name>[^\n:]+):.*/gm],

  ['program', byShell(String.raw`(?<name>[^\s:/]+): (?:command )?not found$`)],
  ['program', /^g?make(?:\[\d+\])?: (?<name>[^\s:/]+): (?:No such file|[Cc]ommand not found).*/gm],
  ['program', /^(?:\S*env: |timeout: failed to run command )['‘]?(?<name>[^\s:'’/]+)['’]?: No such file.*/gm],
  ['program', /^error: no such (?:sub)?command: `(?<name>[^`]+)`/gm],
  [
    'permission',
    byShell(String.raw`(?<name>[^\n:]+): (?:Permission denied|Is a directory|cannot execute.*|.*bad interpreter.*)$`),
  ],
  ['permission', /^g?make(?:\[\d+\])?: (?<name>[^\s:]+): Permission denied/gm],

  ['file', byShell(String.raw`(?:cd: |\.: )?(?:cannot open )?(?<name>[^\n:]+): No such file.*`)],
  ['file', byShell(String.raw`(?<name>[^\s:]*/[^\n:]+): not found$`)],
  ['file', /^Could not find '(?<name>.+)'$/gm],
  ['file', /^Error: Cannot find module '(?<name>[^'\n]+)'$(?!\nRequire stack)/gm],
  ['file', /^\S+ can't open file '(?<name>[^'\n]+)'.*/gm],
  ['file', /^ERROR: file or directory not found: (?<name>[^\n:]+).*/gm],
  ['file', /^ImportError: Start directory is not importable: '(?<name>.+)'/gm],
  ['file', /^(?:pattern \S+: )?l?stat (?<name>[^\n:]+): (?:directory not found|no such file).*/gm],
  ['file', /^package (?<name>\S+\.go) is not in .*/gm],
  ['file', /^(?:cc1\w*|gcc|cc|clang|g\+\+): (?:fatal )?error: (?<name>[^\s:]+): No such file.*/gm],
  ['file', /^g?make: \*\*\* (?<name>[^\n:]+): No such file or directory\. +Stop/gm],
  ['file', /No rule to make target [`'](?<name>[^'\n]+)', needed by.*/g],

  ['import', /Cannot find (?:module|package) '(?<name>[^'\n]+)' (?:imported )?from '?(?<by>[^'\n]+)'?/g],
  ['import', /Cannot find module '(?<name>[^'\n]+)'\nRequire stack:\n- (?<by>.+)/g],
  ['import', /Failed to resolve import "(?<name>[^"\n]+)" from "(?<by>[^"\n]+)"/g],
  [
    'python-module',
    /^(?:ModuleNotFoundError|\S*python[\d.]*): No module named '?(?<name>[\w./-]+)'?$(?!\n+During handling)/gm,
  ],
  ['library', /^(?<by>[^\s:]+\.go):\d+:\d+: no required module provides package (?<name>[^\s;]+)/gm],
  ['library', /^error\[E043[23]\].*\n--> (?<by>[^\n:]+):.*\n(?:.*\n){0,5}?.*to use a crate named `(?<name>\w+)`.*/gm],

  ['script', /Missing script: "?(?<name>[^"\s]+)"?/g],
  ['script', /^(?:error|ERR_PNPM\w+) +(?:Command|Script not found) "(?<name>[^"\n]+)"(?: not found|$)/gm],
  ['workspace', /No workspaces found:\nnpm \S+ +--workspace=(?<name>\S+)/g],
  ['option', /^\S*node: bad option: (?<name>-[\w-]+).*/gm],
  ['option', /^\S+ error: unrecognized arguments: (?<name>-[\w-]+).*(?=\ninifile: )/gm],
  ['option', /^CACError: Unknown option `(?<name>-[\w-]+)`/gm],
  ['target', /No rule to make target [`'](?<name>[^'\n]+)'\. +Stop/g],
  ['cargo-test', /^error: no test target (?:named|matches pattern) `(?<name>[^`]+)`.*/gm],
  ['filter', /^error: package ID specification `.+` did not match.*/gm],
  ['filter', /^ERROR: not found: .*::.*(?=\n\(no (?:match|name))/gm],
  ['filter', /^ERROR: \w+ \(unittest\.loader\._FailedTest.*\n-+\nAttributeError: .*/gm],
];

/** These count only where the whole command ran no test, since one package of many may have none. */
const SIGNS_OF_NO_TEST: [LackKind, RegExp][] = [
  ['filter', /^(?:=+ )?\d+ deselected\b.*/gm],
  ['filter', /^test result: ok\. 0 passed; 0 failed; 0 ignored; 0 measured; [1-9]\d* filtered out/gm],
  ['filter', /^.*(?:test name does not match pattern|\[no tests to run\])$/gm],
  ['tests', /^(?:=+ )?no tests ran\b.*|^Ran 0 tests\b.*|^(?:Error: )?No test(?:s| files) (?:were )?found.*/gm],
  ['tests', /^.*\[no test files\]$/gm],
];

const FRAME = /^(?:File "([^"]+)", line \d+|([^\s:]+\.py):\d+: in )/gm;
const IMPORT_MACHINERY = /<frozen |\/importlib\/|\/unittest\/loader\.py$/;

/** What a run's output says it lacked, the most telling first. */
export function lacksIn(output: string, ranNoTest: boolean): Lack[] {
  // Runners indent what a test printed, or put a mark before each line.
  const text = output.replace(/\r/g, '').replace(/^(?:# |E {2,})?[ \t]*/gm, '');
  return [...SIGNS, ...(ranNoTest ? SIGNS_OF_NO_TEST : [])].flatMap(([kind, sign]) =>
    [...text.matchAll(sign)].map(({ 0: words, groups: { name = '', by } = {}, index }) => ({
      kind,
      name,
      by: kind === 'python-module' && words.startsWith('Module') ? importerBefore(text.slice(0, index)) : by,
      words: words.slice(0, 600),
    })),
  );
}

function importerBefore(text: string): string | undefined {
  const traceback = text.slice(Math.max(text.lastIndexOf('Traceback'), 0));
  const files = [...traceback.matchAll(FRAME)].map(([, quoted, plain]) => quoted ?? plain ?? '');
  return files.findLast((file) => !IMPORT_MACHINERY.test(file));
}
