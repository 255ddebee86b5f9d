export interface Installer {
  /** One installer of each serves a command. */
  ecosystem: keyof typeof RUNNERS;
  lockfile: string;
  program: string;
  /** What its lockfile has, if there is anything to install. */
  needs?: RegExp;
  /** A committed file that makes it needless. */
  vendored?: string;
  /** How a command gets at what it installs, where that is not by itself. */
  through?: string;
  /** The commands that get at it, where naming its program is not what tells. */
  usedBy?: RegExp;
  /** `beside` has the paths from the lockfile's folder. */
  install(lock: string, command: string, beside: string[]): string;
}

/** The programs that tell which ecosystem a command belongs to. */
export const RUNNERS = {
  node: /^(npm|npx|pnpm|pnpx|yarn|bunx?|node|tsx?|tsc|jest|vitest|mocha|ava|eslint)$/,
  python: /^(uv|poetry|pdm|pipenv|python[\d.]*|pytest|tox|mypy|ruff)$/,
  rust: /^cargo$/,
  go: /^(go|gotestsum)$/,
  ruby: /^(bundle|ruby|rake|rspec|rails)$/,
};

const always = (line: string) => (): string => line;
const node = (lockfile: string, program: string, install: Installer['install'], needs?: RegExp): Installer => ({
  ecosystem: 'node',
  lockfile,
  program,
  needs,
  vendored: 'node_modules',
  install,
});
const python = (lockfile: string, program: string, install: Installer['install']): Installer => ({
  ecosystem: 'python',
  lockfile,
  program,
  through: `${program} run`,
  install,
});
/** Tests have no network, so what `uv run` is asked to add has to be there. */
const uvGroups = (command: string): string[] =>
  command.match(/ --(?:(?:extra|group|package)[ =][\w.-]+|all-(?:extras|groups|packages))/g) ?? [];
/** These install into the active environment if there is one, and it is the user's. */
const apart = (line: string): Installer['install'] => always(`env -u VIRTUAL_ENV -u CONDA_PREFIX ${line}`);
const installWithPoetry = apart('POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction');

const VENV = /(?<![\w./~-])(?:\.\/)?(\.?v?env)\/bin\//;
const REQUIREMENTS = /^(?:(?:dev|tests?)[-_]requirements|requirements(?:[-_./](?:dev|tests?))?)\.txt$/;

function installWithPip(_: string, command: string, beside: string[]): string {
  const folder = VENV.exec(command)?.[1] ?? '.venv';
  const lists = beside.filter((path) => REQUIREMENTS.test(path)).map((path) => `-r ${path}`);
  // Python does not find a package under src/ until it is installed.
  const isInstalled = [/^(?:pyproject\.toml|setup\.py)$/, /^src\/\w+\/__init__\.py$/].every((sign) =>
    beside.some((path) => sign.test(path)),
  );
  return `python3 -m venv ${folder} && ${folder}/bin/pip install ${lists.join(' ')}${isInstalled ? ' -e .' : ''}`;
}

/**
 * In order of preference. Each installs from a registry that the sandbox reaches, and into the workspace or a cache that
 * is passed on to the tests.
 */
export const INSTALLERS: Installer[] = [
  node('pnpm-lock.yaml', 'pnpm', always('pnpm install --frozen-lockfile')),
  node('yarn.lock', 'yarn', (lock) => `yarn install --${/^__metadata:/m.test(lock) ? 'immutable' : 'frozen-lockfile'}`),
  node('bun.lock', 'bun', always('bun install --frozen-lockfile')),
  node('bun.lockb', 'bun', always('bun install --frozen-lockfile')),
  node('package-lock.json', 'npm', always('npm ci')),
  node('npm-shrinkwrap.json', 'npm', always('npm ci')),
  python('uv.lock', 'uv', (_, command) => `uv sync --frozen${uvGroups(command).join('')}`),
  python('poetry.lock', 'poetry', installWithPoetry),
  python('pdm.lock', 'pdm', apart('pdm sync')),
  python('Pipfile.lock', 'pipenv', apart('PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev')),
  {
    ecosystem: 'rust',
    lockfile: 'Cargo.lock',
    program: 'cargo',
    needs: /^source = /m,
    vendored: 'vendor/*/.cargo-checksum.json',
    install: always('cargo fetch'),
  },
  {
    ecosystem: 'go',
    lockfile: 'go.sum',
    program: 'go',
    needs: /\S/,
    vendored: 'vendor/modules.txt',
    install: always('go mod download'),
  },
  {
    ecosystem: 'ruby',
    lockfile: 'Gemfile.lock',
    program: 'bundle',
    install: always('bundle config set --local path vendor/bundle && bundle install'),
  },
];

/** For an ecosystem that has no lockfile here, as many libraries commit none. */
export const UNLOCKED_INSTALLERS: Installer[] = [
  node('package.json', 'npm', always('npm install --no-package-lock'), /"(?:devD|d)ependencies"\s*:\s*\{\s*"/),
  {
    ecosystem: 'python',
    lockfile: 'pyproject.toml',
    program: 'uv',
    usedBy: /\buv run\b/,
    needs: /^\[(?:project\]|tool\.uv)/m,
    install: (_, command) => `uv sync${uvGroups(command).join('')}`,
  },
  {
    ecosystem: 'python',
    lockfile: 'pyproject.toml',
    program: 'poetry',
    usedBy: /\bpoetry run\b/,
    install: installWithPoetry,
  },
  {
    ecosystem: 'python',
    lockfile: 'requirements.txt',
    program: 'python3',
    through: '.venv/bin/',
    usedBy: VENV,
    install: installWithPip,
  },
  {
    ecosystem: 'rust',
    lockfile: 'Cargo.toml',
    program: 'cargo',
    needs: /^\[.*dependencies(?:\..*\]|\]\s*\n\s*[^\s[])/m,
    install: always('cargo fetch'),
  },
];
