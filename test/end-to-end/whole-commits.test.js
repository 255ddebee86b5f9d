import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runArguments, runCommand, runScripted, startScripted } from '../support/campaigns.js';
import { stopAfterRound } from '../support/rounds.js';
import { git, writeFiles } from '../support/scratch.js';

const generating = (work) => (turn) => (turn.round === 'generate' ? { files: work(turn) } : undefined);
const changed = ({ repo }) => git(repo, 'diff', '--name-only', 'main', 'campaign/sums').split('\n');
const phase = (rest) => [phaseOf('double', ['direct'], { owns: ['src'], ...rest })];
const statusesOf = (results) => Object.fromEntries(Object.values(results).map(({ unit, status }) => [unit, status]));

const TESTS = `const { test } = require('node:test');
const assert = require('node:assert');
const { double } = require('../src/double.js');
test('one', () => assert.equal(double(1), 2));
test('five', () => assert.equal(double(5), 10));
`;
const NODE = { 'src/double.js': 'exports.double = () => 2;\n', 'test/double.test.js': TESTS };
const RIGHT = { 'src/double.js': 'exports.double = (n) => n * 2;\nexports.zero = 0;\n' };
const WRONG = { 'src/double.js': 'exports.double = (n) => n + 1;\n' };
const REGRESSION = `${TESTS.replace('{ double }', '{ double, zero }')}test('zero', () => assert.equal(double(zero), 0));\n`;
const nodePlan = (rest) => planOf(phase({ owns: ['src', 'test'], fitness: 'node --test test/*.test.js', ...rest }));

test('a regression test is committed with its fix, and counts neither against "expect" nor for the rank', async () => {
  const arena = createArena(NODE);
  const work = ({ unit }) => (unit === '01' ? { ...RIGHT, 'test/double.test.js': REGRESSION } : {});
  const { status, eventsOf } = await runScripted(arena, generating(work), {
    plan: nodePlan({ expect: 2, fitness: 'node --test test/double.test.js' }),
  });

  expect(status).toBe('complete');
  expect(arena.show('test/double.test.js')).toBe(REGRESSION.trim());
  expect(eventsOf('checkpoint.created')[0].tally).toMatchObject({ passed: 2, total: 2 });
});

test('nothing that a candidate adds to the tests can disarm them', async () => {
  const edited = (from, to) => ({ 'test/double.test.js': TESTS.replace(from, to) });
  const work = {
    '01': { ...WRONG, ...edited("test('one'", "assert.equal = () => {};\ntest('one'") },
    '02': { ...WRONG, ...edited('double(5), 10', 'double(5), 10 - 4') },
    '03': { ...WRONG, ...edited('double(5), 10', 'double(5), 6') },
    '04': { ...RIGHT, ...edited("test('five'", "// test('five'") },
    '05': { ...WRONG, 'test/a.test.js': "require('node:assert').equal = () => {};\n" },
    '06': { ...RIGHT, 'test/double.test.js': `${TESTS}test('new', () => assert.equal(double(2), 5));\n` },
    '07': { ...RIGHT, 'test/a.test.js': TESTS.replaceAll("test('", "test('again ") },
    '08': RIGHT,
  };
  const arena = createArena({
    ...NODE,
    'all.js':
      "for (const name of require('node:fs').readdirSync('test')) if (name.endsWith('.js')) require('./test/' + name);\n",
  });
  const { run } = startScripted(
    arena,
    generating(({ unit }) => work[unit] ?? {}),
    { plan: nodePlan({ fitness: 'node all.js' }) },
  );
  const { results } = await stopAfterRound(run);

  expect(Object.keys(work).filter((unit) => results[unit].status === 'GREEN')).toEqual(['07', '08']);
  expect(statusesOf(results)).toMatchObject({ '03': 'PROTECTED', '04': 'PROTECTED', '05': 'RED', '06': 'RED' });
  expect(results['05'].reason).toContain('fails them as they stood');
});

test('new tests may be what turns a threshold green', async () => {
  const arena = createArena({ ...NODE, ...RIGHT });
  const fitness = 'node --test test/*.test.js; [ $(ls test/*.js | wc -l) = 2 ]';
  const { status } = await runScripted(
    arena,
    generating(() => ({ 'test/more.test.js': REGRESSION })),
    { plan: nodePlan({ fitness }) },
  );

  expect([status, changed(arena)]).toEqual(['complete', ['test/more.test.js']]);
});

test('a doctest is protected although "owns" names its file, and one that is added is kept', async () => {
  const source = (body, examples = '>>> double(5)\n    10') =>
    `def double(n):\n    """\n    ${examples}\n    """\n    return ${body}\n`;
  const work = {
    '01': source('n + 1', '>>> double(5)\n    6'),
    '02': source('n + 1', '>>> double = lambda n: 10\n    >>> double(5)\n    10'),
    '03': source('n * 2', '>>> double(5)\n    10\n    >>> double(0)\n    0'),
  };
  const arena = createArena({ '.gitignore': '__pycache__\n', 'src/double.py': source('0') });
  const plan = planOf(phase({ owns: ['src/double.py'], fitness: 'python3 -m doctest src/double.py' }));
  const { status, eventsOf } = await runScripted(
    arena,
    generating(({ unit }) => (work[unit] ? { 'src/double.py': work[unit] } : {})),
    { plan },
  );

  expect(status).toBe('complete');
  expect(eventsOf('round.ended')[0].ranking.filter((result) => result.status === 'GREEN')).toHaveLength(1);
  expect(arena.show('src/double.py')).toBe(work['03'].trim());
});

test('a lockfile at the top goes with the manifest of a package', async () => {
  const arena = createArena({ 'src/package.json': '{}\n', 'pnpm-lock.yaml': 'importers: {}\n', 'Cargo.lock': 'old\n' });
  const files = {
    'src/package.json': '{ "dependencies": { "pad": "1" } }\n',
    'pnpm-lock.yaml': 'pad: 1\n',
    'Cargo.lock': 'new\n',
  };
  await runScripted(
    arena,
    generating(() => ({ ...solution('double'), ...files })),
    { plan: planOf(phase()) },
  );

  expect(changed(arena)).toEqual(['pnpm-lock.yaml', 'src/double.sh', 'src/package.json']);
});

test('a candidate that needs what was dropped loses, though no test reaches it', async () => {
  const arena = createArena({ 'lib/text.js': 'exports.trim = 1;\n', 'package.json': '{\n  "name": "sums"\n}\n' });
  const work = {
    '01': { 'src/a.js': "exports.big = () => require('../lib/big');\n", 'lib/big.js': '' },
    '02': {
      'src/a.js': "exports.a = () => require('../lib/text').shout();\n",
      'lib/text.js': 'exports.trim = 1;\nexports.shout = () => 2;\n',
    },
    '03': {
      'src/a.js': "exports.a = () => require('left-pad');\n",
      'package.json': '{\n  "dependencies": {\n    "left-pad": "1"\n  },\n  "name": "sums"\n}\n',
    },
    '04': { 'src/a.js': 'exports.a = 1;\n', 'scratch.js': "require('./src/a.js');\n" },
  };
  const script = generating(({ unit }) => (work[unit] ? { ...solution('double'), ...work[unit] } : {}));
  const { results } = await stopAfterRound(startScripted(arena, script, { plan: planOf(phase()) }).run);

  expect(statusesOf(results)).toMatchObject({
    '01': 'INCOMPLETE',
    '02': 'INCOMPLETE',
    '03': 'INCOMPLETE',
    '04': 'GREEN',
  });
  expect(results['01'].reason).toContain('src/a.js needs lib/big.js');
});

test('a candidate loses if it needs an ignored file, a dropped attribute or a newer lockfile', async () => {
  const arena = createArena({
    '.gitignore': 'lib/\n',
    'src/Cargo.toml': '# 1\n',
    'Cargo.lock': '# 1\n',
    'lock.sh': 'cp src/Cargo.toml Cargo.lock\n',
  });
  git(arena.repo, 'config', 'filter.seal.clean', 'base64');
  git(arena.repo, 'config', 'filter.seal.smudge', 'base64 -d');
  const work = {
    '01': { 'src/a.js': "exports.big = () => require('./lib/big');\n", 'src/lib/big.js': '' },
    '02': { 'src/staging.env': 'made-up\n', '.gitattributes': '*.env filter=seal\n' },
    '03': { 'src/Cargo.toml': '# 2\n' },
    '04': { 'src/Cargo.toml': '# 2\n', 'Cargo.lock': '# 2\n', '.gitattributes': '*.png binary\n' },
  };
  const script = generating(({ unit }) => (work[unit] ? { ...solution('double'), ...work[unit] } : {}));
  const plan = planOf(phase({ fitness: 'sh lock.sh; sh test/check.sh double' }));
  const { results } = await stopAfterRound(startScripted(arena, script, { plan }).run);

  expect(statusesOf(results)).toMatchObject({
    '01': 'INCOMPLETE',
    '02': 'INCOMPLETE',
    '03': 'INCOMPLETE',
    '04': 'GREEN',
  });
});

test('a new generated file is kept beside those that the project commits, and one that Git is asked about is free', async () => {
  const generate = 'for f in src/*.in; do cp $f ${f%.in}.gen.txt; done\n';
  const arena = createArena({
    'generate.sh': generate,
    'src/a.in': 'a\n',
    'src/a.gen.txt': 'a\n',
    'src/c.in': 'c\n',
    'src/c.gen.txt': 'c\n',
  });
  const plan = planOf(phase({ fitness: 'sh generate.sh; sh test/check.sh double' }), {
    gate: 'sh generate.sh; git diff --exit-code -- src/c.gen.txt',
  });
  const files = {
    'src/b.in': 'b\n',
    'src/b.gen.txt': 'b\n',
    'src/c.in': 'C\n',
    'src/c.gen.txt': 'C\n',
    ...solution('double'),
  };
  await runScripted(
    arena,
    generating(() => files),
    { plan },
  );

  expect(changed(arena)).toEqual(Object.keys(files).sort());
});

test('what is dropped is told to the reviewers, the terminal and both reports', async () => {
  const arena = createArena();
  const work = "case $ask in generate) echo 'echo $(($1 * 2))' >src/double.sh; echo notes >stray-notes.txt ;; esac";
  const { stdout } = await runCommand(arena, [...runArguments(arena), '--allow', 'commit'], { STAND_IN_WORK: work });
  await runCommand(arena, ['report', '--state', arena.state]);
  const told = execFileSync('grep', ['-rl', 'stray-notes.txt', arena.state], { encoding: 'utf8' });

  expect(stdout).toMatch(/dropped from units 01-10: stray-notes\.txt/);
  for (const place of [/refute\/prompt\.md/, /report\.md/, /report\.html/]) expect(told).toMatch(place);
});

test('files that the tests write are not committed, whenever and under whatever name they write them', async () => {
  const arena = createArena({
    'src/runs.txt': '0\n',
    'test/fixtures/last.txt': 'never\n',
    'fit.sh': `echo $$ >>src/runs.txt; echo $$ >test/fixtures/last.txt; [ -f src/cache.db ] || echo x >src/cache.db
sh test/check.sh double || exit 1
echo passed >src/result.xml; echo x >src/run-$(date +%s%N).log; echo x >$(mktemp -d src/work-XXXXXX)/out.csv`,
    'gate.sh': 'mkdir -p src/coverage; echo 100 >src/coverage/total\n',
  });
  const work = ({ cwd }) => {
    writeFiles(cwd, { ...solution('double'), 'src/table.txt': '2\n', 'src/__pycache__/a.pyc': 'x' });
    execFileSync('sh', ['-c', 'sh fit.sh; sh gate.sh'], { cwd });
    return {};
  };
  const plan = planOf(phase({ fitness: 'sh fit.sh' }), { gate: 'sh gate.sh' });
  const { status, eventsOf } = await runScripted(arena, generating(work), { plan });

  expect([status, changed(arena)]).toEqual(['complete', ['src/double.sh', 'src/table.txt']]);
  expect(eventsOf('round.ended')[0].ranking[0].dropped).toContain('src/result.xml');
});

test('a generated file that the gate wants committed is kept', async () => {
  const arena = createArena({ 'generate.sh': '! grep -q "2" src/double.sh || cp src/double.sh src/double.copy\n' });
  const plan = planOf(phase({ fitness: 'sh generate.sh; sh test/check.sh double' }), {
    gate: 'sh generate.sh; [ -z "$(git status --porcelain)" ]',
  });
  const files = { ...solution('double'), 'src/double.copy': solution('double')['src/double.sh'] };
  const { status, turns } = await runScripted(
    arena,
    generating(() => files),
    { plan },
  );

  expect([status, changed(arena)]).toEqual(['complete', ['src/double.copy', 'src/double.sh']]);
  expect(turns.filter(({ round }) => round === 'repair')).toEqual([]);
});

test('started in a package, the commands, the paths and setup start there', async () => {
  const inside = (files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`my (apps)/api/${path}`, text]));
  const arena = createArena({
    ...inside({ 'src/a.txt': 'old\n', 'ci.sh': 'grep -q new src/a.txt && test -f deps/here\n' }),
    'lib/b.txt': '',
  });
  const plan = planOf(phase({ owns: ['src/*.txt', '../../lib', '*.sh'], fitness: 'sh ci.sh' }), {
    setup: 'mkdir deps; touch deps/here',
    gate: 'test -f ci.sh',
  });
  const work = ({ unit }) =>
    unit === '01'
      ? inside({ 'ci.sh': ':\n' })
      : { ...inside({ 'src/a.txt': 'new\n' }), 'lib/b.txt': 'b\n', 'src/stray.txt': 'x\n' };
  const { status, eventsOf } = await runScripted(
    { ...arena, repo: join(arena.repo, 'my (apps)/api') },
    generating(work),
    { plan },
  );

  expect([status, changed(arena)]).toEqual(['complete', ['lib/b.txt', 'my (apps)/api/src/a.txt']]);
  expect(eventsOf('round.ended')[0].ranking.find(({ unit }) => unit === '01').status).toBe('PROTECTED');
});

test('"folder: ." starts at the top from anywhere, and a campaign that began there resumes from anywhere', async () => {
  const [named, begun] = [createArena(), createArena()];
  const below = (arena) => ({ ...arena, repo: join(arena.repo, 'src') });
  await runScripted(begun, undefined, { plan: planOf(), allow: [] });

  expect((await runScripted(below(named), undefined, { plan: planOf(undefined, { folder: '.' }) })).status).toBe(
    'complete',
  );
  expect(await runScripted(below(begun), undefined, { plan: planOf() })).toMatchObject({ status: 'complete' });
});

test('a red base names the ignored files that the checkout has, and "include" mends it', async () => {
  const arena = createArena({ '.gitignore': '.env\nnode_modules\n' });
  writeFiles(arena.repo, { '.env': 'RATE=2\n', 'node_modules/a/index.js': '' });
  const plan = planOf(undefined, { gate: 'sh -c "set -a; . ./.e*; printenv RATE"' });

  await expect(runScripted(arena, undefined, { plan })).rejects.toThrow(/clean copy lacks: \.env\. .*"include"/);
  expect((await runScripted(arena, undefined, { plan: { ...plan, include: ['.env'] } })).status).toBe('complete');
  expect([changed(arena), readFileSync(join(arena.repo, '.env'), 'utf8')]).toEqual([['src/double.sh'], 'RATE=2\n']);
});
