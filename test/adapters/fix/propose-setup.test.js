import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixPlan, slugOf } from '../../../adapters/fix/fix-plan.ts';
import { proposeSetup } from '../../../adapters/fix/propose-setup.ts';
import { checkPlan } from '../../../machines/commander/plan-checks.ts';

const propose = (files, command, folder = '', hasProgram = () => true) =>
  proposeSetup({ paths: Object.keys(files), read: async (path) => files[path] ?? '', hasProgram }, folder, command);
const CRATES = { 'Cargo.lock': 'source = "registry"\n' };
const NPM = { 'package-lock.json': '{}' };

test.each([
  [NPM, 'npm test', '', 'npm ci'],
  [{ 'yarn.lock': '# v1\n' }, 'yarn test', '', 'yarn install --frozen-lockfile'],
  [{ 'yarn.lock': '#\r\n__metadata:\r\n' }, 'npm test', '', 'yarn install --immutable'],
  [{ ...NPM, 'bun.lock': '' }, 'npm test', '', 'npm ci'],
  [{ ...NPM, 'bun.lock': '', 'package.json': '{"packageManager": "bun@1"}' }, 'npm test', '', /^bun install/],
  [{ 'pnpm-lock.yaml': '' }, 'pnpm test', 'packages/api', '(cd ../.. && pnpm install --frozen-lockfile)'],
  [{ 'my web/package-lock.json': '' }, 'cd "my web" && npm test', '', "(cd 'my web' && npm ci)"],
  [{ 'package.json': '{"devDependencies": {"ava": "1"}}' }, 'npm test', '', 'npm install --no-package-lock'],
  [{ 'package.json': '{"dependencies": {}}' }, 'npm test', '', undefined],
  [{ ...NPM, 'node_modules/a/index.js': '' }, 'npm test', '', undefined],
  [{ 'uv.lock': '' }, 'uv run --extra dev pytest', '', 'uv sync --frozen --extra dev'],
  [{ 'poetry.lock': '' }, 'poetry run pytest', '', /poetry install/],
  [{ 'pyproject.toml': '[project]\n', 'requirements.txt': '' }, 'uv run pytest', '', 'uv sync'],
  [{ 'pyproject.toml': '[project]\n' }, 'pytest', '', undefined],
  [{ 'pyproject.toml': '' }, 'poetry run pytest', '', /^env -u VIRTUAL_ENV .*poetry install/],
  [
    { 'requirements.txt': '', 'requirements-dev.txt': '', 'docs/requirements.txt': '' },
    '.venv/bin/python -m pytest',
    '',
    'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt -r requirements-dev.txt',
  ],
  [
    { 'api/requirements.txt': '', 'api/setup.py': '', 'api/src/shop/__init__.py': '' },
    '. venv/bin/activate && pytest',
    'api',
    'python3 -m venv venv && venv/bin/pip install -r requirements.txt -e .',
  ],
  [{ 'requirements.txt': '' }, 'make test', '', undefined],
  [{ ...NPM, ...CRATES }, 'cargo test', '', 'cargo fetch'],
  [{ ...NPM, ...CRATES }, 'make test', '', 'npm ci && cargo fetch'],
  [
    { 'Cargo.lock': 'name = "alone"\n', 'Cargo.toml': '[dependencies]\na = { path = "a" }' },
    'cargo test',
    '',
    undefined,
  ],
  [{ 'go.sum': 'a' }, 'go test ./...', '', 'go mod download'],
  [{ 'go.sum': 'a', 'vendor/modules.txt': '' }, 'go test ./...', '', undefined],
  [{ 'Gemfile.lock': '' }, 'bundle exec rspec', '', /bundle install$/],
])('%j for %s in "%s" is set up by %s', async (files, command, folder, expected) => {
  const { setup, notes } = await propose(files, command, folder);
  expect(setup).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
  expect(notes).toEqual(setup ? [expect.stringContaining(setup)] : []);
});

test('a lockfile that is passed over is named, with the fix', async () => {
  expect(await propose({ 'uv.lock': '' }, 'pytest')).toEqual({ notes: [expect.stringContaining('"uv run"')] });
  expect(await propose({ 'requirements.txt': '' }, 'python3 -m pytest')).toEqual({
    notes: [expect.stringContaining('".venv/bin/"')],
  });
  expect(await propose(NPM, 'npm test', '', () => false)).toEqual({ notes: [expect.stringContaining('not on PATH')] });
});

test.each([
  ['npm test', 'npm-test'],
  ['TOKEN="made up" npx vitest run --key=abc test/csv.test.ts', 'vitest-csv-test'],
  ['pytest tests/test_csv.py::test_quotes', 'pytest-test-csv-quotes'],
  ['go test ./...', 'go-test'],
  ['日本語', 'tests'],
])('%s is named %s', (command, slug) => expect(slugOf(command)).toBe(slug));

test('any command gives a valid plan, which runs it as it was typed', () => {
  const commands = fc.oneof(fc.fullUnicodeString({ maxLength: 200 }), fc.lorem({ maxCount: 30 }));
  fc.assert(
    fc.property(commands, (command) => {
      fc.pre(command.trim() !== '');
      for (const name of [`fix-${slugOf(command)}-100`, `make-${slugOf(command)}-pass`])
        expect(checkPlan(fixPlan(command, name, '', {})).plan.phases[0].fitness).toBe(command.trim());
    }),
    { seed: 16 },
  );
});
