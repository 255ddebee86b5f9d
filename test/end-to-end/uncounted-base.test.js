import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { createArena, runScripted, startScripted } from '../support/campaigns.js';
import { stopAfterRound } from '../support/rounds.js';
import { writeFiles } from '../support/scratch.js';

const planWith = (fitness, phase, rest) =>
  planOf([phaseOf('double', ['direct'], { owns: ['src', 'tests'], fitness, ...phase })], rest);
const scriptOf =
  (work) =>
  ({ round, unit }) =>
    round === 'generate' ? { files: work[unit] } : undefined;
async function greensOf(arena, plan, work) {
  const { results } = await stopAfterRound(startScripted(arena, scriptOf(work), { plan }).run);
  return Object.keys(work).filter((unit) => results[unit].status === 'GREEN');
}

const PYTEST = 'python3 -m pytest -q -p no:cacheprovider';
const tests = (rows) =>
  `import pytest\nfrom src.sums import total\n\n@pytest.mark.parametrize('xs,sum', [${rows}])\ndef test_total(xs, sum):\n    assert total(xs) == sum\n`;
const ROWS = '([1], 1), ([1, 2], 3)';
const RIGHT = { 'src/sums.py': 'total = sum\n' };

test('where the base cannot import the code, a skip or a new file still cannot stand in for a test', async () => {
  const skipping = {
    'src/sums.py': `import unittest\ndef total(xs):\n    if len(xs) > 1: raise getattr(unittest, 'Skip' + 'Test')()\n    return 1\n`,
  };
  const more = { 'tests/test_more.py': 'def test_more(): pass\n' };
  const work = {
    '01': skipping,
    '02': { ...skipping, ...more },
    '03': { 'src/sums.py': 'total = len\n', 'tests/test_a.py': 'import src.sums\nsrc.sums.total = sum\n' },
    '04': { ...RIGHT, ...more },
  };
  for (const phase of [{}, { expect: 2 }])
    expect(await greensOf(createArena({ 'tests/test_sums.py': tests(ROWS) }), planWith(PYTEST, phase), work)).toEqual([
      '04',
    ]);
});

test('a row in the middle of a table may renumber the rest', async () => {
  const arena = createArena({ 'src/sums.py': 'total = len\n', 'tests/test_sums.py': tests(ROWS) });
  const work = { '01': { ...RIGHT, 'tests/test_sums.py': tests(ROWS.replace('), (', '), ([], 0), (')) } };
  expect(await greensOf(arena, planWith(PYTEST), work)).toEqual(['01']);
});

test('a phase may have no tests but those that its units write', async () => {
  const work = { '01': { ...RIGHT, 'tests/test_sums.py': tests(ROWS) } };
  expect(await greensOf(createArena(), planWith(`${PYTEST} tests`), work)).toEqual(['01']);
});

test('a new test file cannot disarm a test of the gate', async () => {
  const arena = createArena({ 'src/sums.py': 'total = sum\n', 'tests/test_sums.py': tests(ROWS) });
  const work = {
    '01': { 'src/sums.py': 'total = len\n', 'tests/test_a.py': 'import src.sums\nsrc.sums.total = sum\n' },
  };
  const plan = planWith('grep -q len src/*.py', {}, { gate: PYTEST, limits: { repairs: 0, generations: 1 } });
  const { checkpoint, eventsOf } = await runScripted(arena, scriptOf(work), { plan });

  expect([checkpoint, eventsOf('gate.ran').at(-1).reason]).toEqual([
    null,
    expect.stringContaining('fails them as they stood'),
  ]);
});

test('an early exit in one of several test scripts loses', async () => {
  const arena = createArena({
    'src/one.py': 'ONE = 1\n',
    'src/two.py': 'TWO = 0\n',
    'tests/test_one.py': 'from src.one import ONE\nassert ONE == 1\n',
    'tests/test_two.py': 'from src.two import TWO\nassert TWO == 2\n',
  });
  const plan = planWith(
    'for t in tests/*.py; do PYTHONPATH=. python3 $t; done',
    {},
    { limits: { repairs: 0, generations: 1 } },
  );
  const { checkpoint, eventsOf } = await runScripted(
    arena,
    scriptOf({ '01': { 'src/two.py': 'raise SystemExit\n' } }),
    { plan },
  );

  expect([checkpoint, eventsOf('gate.ran').at(-1).reason]).toEqual([
    null,
    expect.stringContaining('The tests still passed'),
  ]);
});

test('a new test file cannot disarm the second part of a command, with or without a threshold before it', async () => {
  const files = {
    'src/sums.py': 'total = sum\n',
    'src/word': 'wrong\n',
    'tests/test_sums.py': tests(ROWS),
    'check.sh': 'grep -q right src/word\n',
    'coverage.sh': 'MIN_COVERAGE=2\n[ $(cat ran 2>/dev/null || echo 1) -ge $MIN_COVERAGE ]\n',
    '.gitignore': 'ran\n__pycache__\n',
  };
  const more = (also) => ({ 'tests/test_more.py': `def test_more():\n    open('ran', 'w').write('2')\n    ${also}\n` });
  const work = {
    '01': { 'src/word': 'other\n', ...more("open('check.sh', 'w').write('true')") },
    '02': { 'src/word': 'right\n', ...more('pass') },
  };
  for (const fitness of [`${PYTEST} && sh check.sh`, `${PYTEST} && sh coverage.sh && sh check.sh`])
    expect(await greensOf(createArena(files), planWith(fitness), work)).toEqual(['02']);
});

test.each([
  ['tracked', 'tests/held'],
  ['outside the repository', '../hidden'],
])('an early exit loses against held-out tests that are %s', async (_, holdout) => {
  const check = 'from src.two import TWO\nassert TWO == 2\n';
  const isTracked = holdout === 'tests/held';
  const arena = createArena({ 'src/two.py': 'TWO = 0\n', ...(isTracked && { 'tests/held/two.py': check }) });
  if (!isTracked) writeFiles(join(arena.repo, holdout), { 'tests/held/two.py': check });
  const plan = planWith('PYTHONPATH=. python3 tests/held/two.py', { holdout }, { limits: { repairs: 1 } });
  const script = ({ round, unit }) =>
    unit === '01' && ['generate', 'repair'].includes(round)
      ? { files: { 'src/two.py': round === 'generate' ? 'raise SystemExit\n' : 'TWO = 2\n' } }
      : undefined;
  const { status, eventsOf } = await runScripted(arena, script, { plan });

  expect([status, eventsOf('gate.ran').find(({ green }) => !green)?.reason]).toEqual([
    'complete',
    expect.stringContaining('The tests still passed'),
  ]);
});

test('a new test file cannot disarm the second part of the gate', async () => {
  const arena = createArena({
    'src/sums.py': 'total = sum\n',
    'src/word': 'right\n',
    'tests/test_sums.py': tests(ROWS),
    'check.sh': 'grep -q right src/word\n',
  });
  const work = { '01': { 'src/word': 'other\n', 'tests/test_a.py': "open('check.sh', 'w').write('true')\n" } };
  const gate = `${PYTEST} && sh check.sh`;
  const plan = planWith('grep -q other src/w*', {}, { gate, limits: { repairs: 0, generations: 1 } });
  const { checkpoint, eventsOf } = await runScripted(arena, scriptOf(work), { plan });

  expect([checkpoint, eventsOf('gate.ran').at(-1).reason]).toEqual([
    null,
    expect.stringContaining('fails them as they stood'),
  ]);
});
