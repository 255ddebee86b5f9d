import { scriptsIn } from '../../machines/round/package-scripts.ts';
import { shellCommand } from '../../machines/shell-command.ts';

/** A folder of the project, and the failing command. */
export interface Site {
  /** From that folder. */
  paths: string[];
  read(path: string): Promise<string>;
  command: string;
}

export interface Suite {
  /** The commands that show that it is the one to run. */
  runner: RegExp;
  /** The files that mark a project's folder. */
  manifest: RegExp;
  /** Whether this folder takes in the projects below it. */
  isWorkspace?(site: Site): Promise<boolean>;
  /** Each goes on after a failure, and names its tests. */
  line(site: Site): Promise<string | undefined>;
}

const VALUE = String.raw`(?:"[^"]*"|'[^']*'|[^\s;&|]+)`;
const program = (names: string): RegExp => new RegExp(String.raw`(?<![^\s;&|(/])(?:${names})(?![^\s;&|)])`);

/** The runner as the command starts it, with the variables and launchers before it. */
function started(command: string, runner: RegExp): string | undefined {
  const found = runner.exec(command);
  return found ? command.slice(0, found.index + found[0].length).replace(/^.*[;&|(\n]\s*/s, '') : undefined;
}

/** The command's options that say how to build or configure, and not which tests to run. */
function kept(command: string, runner: RegExp, flags: string, valued: string): string {
  const own = command
    .slice(command.search(runner))
    .replace(runner, '')
    .replace(/(?: -- |[;&|\n]).*/s, '');
  const option = new RegExp(String.raw` (?:(?:${flags})(?!\S)|(?:${valued})[ =]${VALUE})`, 'g');
  return runner.test(command) ? (own.match(option) ?? []).join('') : '';
}

const RUNS_NODE = program('npm|npx|pnpm|pnpx|yarn|bunx?|node|tsx|jest|vitest|mocha|ava');
const PYTEST = program(String.raw`pytest|py\.test`);
const PYTHON = program(String.raw`python[\d.]*`);
const CARGO = program(String.raw`cargo(?: \+\S+)?`);
const GO = program('go');
const MAVEN = program('mvnw?');
const GRADLE = program('gradlew?');
const CTEST = program('ctest');
const MAKE = program('g?make');
const PYTHON_TEST = /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$/;
const PYTEST_SETTINGS = /^(?:pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini|requirements.*\.txt)$/;

async function python({ paths, read, command }: Site): Promise<string | undefined> {
  const tests = paths.filter((path) => PYTHON_TEST.test(path));
  if (tests.length === 0 && !PYTEST.test(command)) return undefined;
  const interpreter = started(command, PYTHON) ?? 'python3';
  if (paths.includes('manage.py') && !PYTEST.test(command)) return `${interpreter} manage.py test -v 2`;
  const settings = await Promise.all(paths.filter((path) => PYTEST_SETTINGS.test(path)).map(read));
  const isPytest = PYTEST.test(command) || (!command.includes('unittest') && settings.join().includes('pytest'));
  const options = kept(command, PYTEST, '--doctest-modules', '-[cpo]|--ds|--rootdir|--import-mode');
  if (isPytest)
    return `${started(command, PYTEST) ?? `${interpreter} -m pytest`}${options} --continue-on-collection-errors --maxfail=0`;
  // Discovery does not enter a folder that is no package.
  const [top = ''] = new Set(tests.map((path) => (path.includes('/') ? path.split('/')[0] : '')).sort());
  const start = top && !paths.includes(`${top}/__init__.py`) ? ` ${shellCommand('-s', top)}` : '';
  return `${interpreter} -m unittest discover -v${start}`;
}

const isNodeWorkspace = async ({ paths, read }: Site): Promise<boolean> =>
  paths.includes('pnpm-workspace.yaml') || /"workspaces"\s*:/.test(await read('package.json'));

async function node(site: Site): Promise<string | undefined> {
  const { paths, read, command } = site;
  const manifest = await read('package.json');
  const manager =
    /(?<![\w-])(npm|pnpm|yarn|bun) /.exec(command)?.[1] ??
    /"packageManager"\s*:\s*"(\w+)@/.exec(manifest)?.[1] ??
    paths.map((path) => /^(pnpm|yarn|bun)[-.]lock/.exec(path)?.[1]).find(Boolean) ??
    'npm';
  const { test } = scriptsIn(new TextEncoder().encode(manifest));
  if (typeof test === 'string' && !test.includes('no test specified')) {
    const names = /^vitest(?: run)?$/.test(test) ? `${manager === 'npm' ? ' --' : ''} --reporter=verbose` : '';
    return `${manager === 'bun' ? 'bun run' : manager} test${names}`;
  }
  if (await isNodeWorkspace(site))
    return manager === 'pnpm' ? 'pnpm -r --no-bail test' : 'npm test --workspaces --if-present';
  return started(command, program('jest|mocha|ava|vitest(?: run)?|bun test|(?:node|tsx)(?: -\\S+)* --test'));
}

async function make({ paths, read, command }: Site): Promise<string | undefined> {
  const text = await read(paths.find((path) => MAKEFILE.test(path)) ?? '');
  const target = ['test', 'check', 'tests'].find((name) =>
    new RegExp(`^(?:[\\w-]+ )*${name}(?: [\\w-]+)* *:(?!=)`, 'm').test(text),
  );
  return target && `${started(command, MAKE) ?? 'make'} -k ${target}`;
}

const MAKEFILE = /^(?:GNUm|[Mm])akefile$/;

/** A wrapper is named from the folder that the suite starts in. */
const wrapped = ({ paths, command }: Site, runner: RegExp, name: string): string =>
  (started(command, runner) ?? `${name}w`).replace(
    /\S*\b(?:mvn|gradle)w$/,
    paths.includes(`${name}w`) ? `./${name}w` : name,
  );

export const MAKE_SUITE: Suite = { runner: MAKE, manifest: MAKEFILE, line: make };

/** In order of preference, for a command that names no runner. */
export const SUITES: Suite[] = [
  { runner: RUNS_NODE, manifest: /^package\.json$/, isWorkspace: isNodeWorkspace, line: node },
  {
    runner: new RegExp(`${PYTEST.source}|${PYTHON.source}`),
    manifest: /^(?:pyproject\.toml|setup\.(?:py|cfg)|pytest\.ini|tox\.ini|manage\.py)$/,
    line: python,
  },
  {
    runner: CARGO,
    manifest: /^Cargo\.toml$/,
    isWorkspace: async ({ read }) => /^\[workspace\]/m.test(await read('Cargo.toml')),
    line: async ({ command }) =>
      `${started(command, CARGO) ?? 'cargo'} test --workspace --no-fail-fast${kept(command, CARGO, '--(?:offline|locked|frozen|release|all-features|no-default-features)', '--features|-F|--target')}`,
  },
  {
    runner: GO,
    manifest: /^go\.mod$/,
    line: async ({ command }) =>
      `${started(command, GO) ?? 'go'} test${kept(command, GO, '-race|-short', '-tags|-mod|-vet')} ./...`,
  },
  {
    runner: MAVEN,
    manifest: /^pom\.xml$/,
    isWorkspace: async ({ read }) => (await read('pom.xml')).includes('<modules>'),
    line: async (site) =>
      `${wrapped(site, MAVEN, 'mvn')} -B test --fail-at-end -Dmaven.test.failure.ignore${kept(site.command, MAVEN, String.raw`-o|--offline|-P\S+|-Dmaven\.repo\.local=\S+`, '-s|--settings|-P')}`,
  },
  {
    runner: GRADLE,
    manifest: /^(?:settings|build)\.gradle(?:\.kts)?$/,
    isWorkspace: async ({ paths }) => paths.some((path) => path.startsWith('settings.gradle')),
    line: async (site) =>
      `${wrapped(site, GRADLE, 'gradle')} test --continue${kept(site.command, GRADLE, String.raw`--offline|--no-daemon|-P\S+`, '-I|--init-script')}`,
  },
  {
    runner: CTEST,
    manifest: /^CMakeLists\.txt$/,
    // Only the command knows how the tests are built.
    line: async ({ command }) =>
      CTEST.test(command)
        ? `${command.slice(0, command.search(CTEST))}ctest${kept(command, CTEST, '--output-on-failure', '--test-dir|--preset|-C')}`
        : undefined,
  },
];
