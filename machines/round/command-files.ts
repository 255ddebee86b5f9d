import { unquoted } from '../shell-command.ts';
import { afterEntering, changesOfFolder } from '../shell-folders.ts';
import { normalizePath } from './path-patterns.ts';
import { BUILD_FILES } from './test-conventions.ts';

export interface CommandFiles {
  /** Every word of the commands, read as a path. Most are no file at all. */
  paths: Set<string>;
  /** Those of them that are source code, and that only a compiler is given. */
  compiled: Set<string>;
  /** Globs given to a test runner. Those given to a compiler or a linter name the code itself. */
  testGlobs: string[];
  buildFiles: string[];
}

const TOKEN = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s"'\\;&|()<>`])+|[;&|\n]/g;
const TEST_RUNNER = /^(?:--test|pytest|mocha|vitest|jest|ava|tap|tape|bats|prove|rspec|jasmine)$/;
/** These read the code that they are given, and do not run it. */
const LINTER =
  /^(?:git|biome|eslint|oxlint|prettier|stylelint|standard|xo|tsc|ruff|black|isort|flake8|pylint|mypy|pyright|rubocop|gofmt|rustfmt|shellcheck|clang-(?:format|tidy))$/;
const COMPILER =
  /^(?:cc|c\+\+|gcc|g\+\+|clang(?:\+\+)?|gfortran|rustc|javac|kotlinc|swiftc|ghc|esbuild|babel|swc)(?:-\d+)?$/;
const COMPILED = /^[^-].*\.(?:[ch](?:c|h|pp|xx)?|mm?|[sS]|f\d*|rs|go|java|kt|swift|hs|[cm]?[jt]sx?)$/;
const SETTINGS_OPTION = /^(?:-[cp]|--(?:project|rcfile|[\w-]*(?:config|ignore)[\w-]*))(?:=|$)/;
const SEPARATOR = /^[;&|\n]$/;
const LAUNCHER = /^(?:|[;&|\n]|-m|--|npx|bunx|uvx|pnpm|yarn|exec|run|dlx)$/;
/** A plain `grep`, or a test that a file exists, looks at the work itself. `grep -f` names what is expected of it. */
const INSPECTION =
  /(?<=^|[;&|\n!] *)(?:grep(?: +(?!-\w*f|--file)(?:'[^']*'|"[^"$`]*"|[\w./=*-]+))+|test -[defs] [\w./-]+)(?= *(?:$|[;&|\n]))/g;
const FOLDER_OPTIONS = ['-C', '--prefix', '--dir', '--cwd'];

/** Finds the files that shell commands name, without running them. */
export function readCommands(commands: string[]): CommandFiles {
  const files: CommandFiles = { paths: new Set(), compiled: new Set(), testGlobs: [], buildFiles: [] };
  for (const command of commands) readCommand(command.replace(INSPECTION, ''), ['.'], files);
  return files;
}

function readCommand(command: string, outerFolders: string[], files: CommandFiles): void {
  let folders = outerFolders;
  let previous = '';
  let runsTests = false;
  let lints = false;
  let compiles = false;
  const entered = new Set(changesOfFolder(command).map(({ at }) => at));
  for (const { 0: token, index } of command.matchAll(TOKEN)) {
    const word = unquoted(token);
    const program = word.slice(word.lastIndexOf('/') + 1);
    const paths = folders.flatMap((folder) =>
      namesIn(word, previous).map((name) => normalizePath(`${folder}/${name}`)),
    );

    const isSettings = SETTINGS_OPTION.test(word) || (SETTINGS_OPTION.test(previous) && !previous.includes('='));
    const isLinted = lints && !isSettings;
    // To a compiler, -c is no settings file.
    const isCompiled = compiles && COMPILED.test(word) && (!isSettings || previous === '-c');
    for (const path of isLinted ? [] : paths) {
      if (!isCompiled) files.compiled.delete(path);
      else if (!files.paths.has(path)) files.compiled.add(path);
      files.paths.add(path);
    }
    if (runsTests && word.includes('*') && !word.startsWith('-') && !/^-.*(?:cov|watch|ignore|exclude)/i.test(previous))
      files.testGlobs.push(...paths);
    files.buildFiles.push(...(BUILD_FILES.get(program) ?? []));
    // A quoted word may be a script, as after `sh -c`.
    if (!isLinted && !isCompiled && word !== token && word.length < command.length) readCommand(word, folders, files);

    if (entered.has(index) || FOLDER_OPTIONS.includes(previous)) folders = afterEntering(folders, word);
    runsTests = TEST_RUNNER.test(program) || (runsTests && !SEPARATOR.test(token));
    lints = (LINTER.test(program) && LAUNCHER.test(previous)) || (lints && !SEPARATOR.test(token));
    const isCompiler = COMPILER.test(program)
      ? LAUNCHER.test(previous) || previous.includes('=')
      : `${previous} ${word}` === 'go build';
    compiles = isCompiler || (compiles && !SEPARATOR.test(token));
    previous = word;
  }
}

function namesIn(word: string, previous: string): string[] {
  const value = word.replace(/^[\w-]+=/, '').replace(/^\$\{?PWD\}?\//, '');
  const file = value.replace(/::.*|:\d+$/, '');
  if (previous === '-m') {
    const module = file.replaceAll('.', '/');
    return [`${module}.py`, `${module}/__main__.py`];
  }
  return previous === 'node' ? [file, `${file}.js`] : [file];
}
