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
  install(lock: string, command: string): string;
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
  python('poetry.lock', 'poetry', always('POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction')),
  python('pdm.lock', 'pdm', always('pdm sync')),
  python('Pipfile.lock', 'pipenv', always('PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev')),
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
    ecosystem: 'rust',
    lockfile: 'Cargo.toml',
    program: 'cargo',
    needs: /^\[.*dependencies(?:\..*\]|\]\s*\n\s*[^\s[])/m,
    install: always('cargo fetch'),
  },
];
