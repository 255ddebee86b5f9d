import { expect, test } from 'vitest';
import { proposeSuite, runsSuite } from '../../../adapters/fix/propose-suite.ts';

const scripts = (test, rest) => JSON.stringify({ scripts: { test }, ...rest });
const PYTHON = { 'pyproject.toml': '', 'tests/test_a.py': '' };
const ALL = ' --continue-on-collection-errors --maxfail=0';
const CARGO = 'cargo test --workspace --no-fail-fast';

test.each([
  [PYTHON, 'pytest tests/test_a.py -x -k csv', '', `pytest${ALL}`],
  [
    PYTHON,
    'TZ=UTC uv run --extra dev pytest -c ci.ini tests/test_a.py',
    '',
    `TZ=UTC uv run --extra dev pytest -c ci.ini${ALL}`,
  ],
  [PYTHON, '../.venv/bin/python -m pytest test_a.py', 'tests', `cd .. && .venv/bin/python -m pytest${ALL}`],
  [{ 'test_a.py': '' }, 'python3 -m pytest test_a.py', '', `python3 -m pytest${ALL}`],
  [PYTHON, 'pytest -q', '', 'pytest -q'],
  [PYTHON, 'python -m unittest tests.test_a', '', 'python -m unittest discover -v -s tests'],
  [{ ...PYTHON, 'manage.py': '' }, 'python manage.py test shop', '', 'python manage.py test -v 2'],
  [{ 'package.json': scripts('jest') }, 'npx jest a.test.js', '', 'npm test'],
  [{ 'package.json': scripts('jest') }, 'npm run test', '', 'npm run test'],
  [{ 'package.json': scripts('jest'), 'yarn.lock': '' }, 'node a.test.js', '', 'yarn test'],
  [{ 'package.json': scripts('vitest') }, 'npm test -- a', '', 'npm test -- --reporter=verbose'],
  [{ 'package.json': scripts('echo "Error: no test specified"') }, 'node --test a.test.js', '', 'node --test'],
  [
    { 'package.json': '{}', 'pnpm-workspace.yaml': '', 'a/package.json': scripts('jest') },
    'pnpm test',
    'a',
    'cd .. && pnpm -r --no-bail test',
  ],
  [{ 'web/package.json': scripts('jest') }, 'cd web && bun run test a', '', 'cd web && bun run test'],
  [{ 'Cargo.toml': '' }, 'cargo test --features x parse -- --exact', '', `${CARGO} --features x`],
  [{ 'Cargo.toml': '[workspace]', 'a/Cargo.toml': '' }, 'cargo test', 'a', `cd .. && ${CARGO}`],
  [{ 'go.mod': '' }, 'go test -tags=db -run TestA ./a', '', 'go test -tags=db ./...'],
  [{ 'go.mod': '' }, 'go test ./...', '', 'go test ./...'],
  [
    { 'pom.xml': '', mvnw: '' },
    './mvnw -o test -Dtest=A',
    '',
    './mvnw -B test --fail-at-end -Dmaven.test.failure.ignore -o',
  ],
  [{ 'build.gradle.kts': '' }, 'gradle test --tests A', '', 'gradle test --continue'],
  [
    { 'CMakeLists.txt': '' },
    'cmake -B b && make -C b && ctest --test-dir b -R a',
    '',
    'cmake -B b && make -C b && ctest --test-dir b',
  ],
  [{ Makefile: 'all:\ncheck: all\n' }, 'sh t/a.sh', '', 'make -k check'],
  [{ Makefile: 'test := 1\n' }, 'sh t/a.sh', '', undefined],
])('%j and `%s` in "%s" give %s', async (files, command, folder, suite) => {
  const project = { paths: Object.keys(files), read: async (path) => files[path] };
  expect(await proposeSuite(project, folder, command)).toBe(suite);
});

test.each([
  ['npm run lint', 'npm test', false],
  ['npm run lint && npm run test', 'npm test -- --reporter=verbose', true],
  ['cd web && npm test', 'npm test', false],
  ['cd web && npm test && npm run lint', 'cd web && npm test', true],
  ['npm test && npm run lint || true', 'npm test', false],
  ['pytest -q', `pytest${ALL}`, true],
  ['pytest tests/unit', `pytest${ALL}`, false],
])('whether the gate `%s` runs the suite `%s` is %s', (gate, suite, runs) => {
  expect(runsSuite(gate, suite)).toBe(runs);
});
