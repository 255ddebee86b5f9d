import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

const testsOf = (body) => `import assert from 'node:assert/strict';
import test from 'node:test';
import { square } from '../src/square.mjs';
for (const n of [2, 3, 4]) test(\`square of \${n}\`, () => ${body});
`;
const STRICT = testsOf('assert.equal(square(n), n * n)');
const LAX = testsOf('assert.ok(square)');

test('a new module gets one harness for all lineages, refuted before it scores, and an early exit does not win', async () => {
  const arena = createArena();
  const phase = phaseOf('square', ['one', 'two'], {
    objective: 'src/square.mjs exports square(n).',
    owns: ['src/square.mjs'],
    harness: ['test/square.test.mjs'],
    fitness: 'node --test --test-reporter=tap test/square.test.mjs',
  });
  const harnessOf = { '01': "import test from 'node:test';\ntest('nothing', () => {});\n", '02': LAX };
  const script = ({ round, unit, lineage, prompt }) => {
    if (round === 'harness') {
      return {
        files: {
          'test/square.test.mjs': harnessOf[unit] ?? STRICT,
          'src/square.mjs': 'export const square = (n) => n * n;\n',
        },
        answer: { tests: 3 },
      };
    }
    if (round === 'refute' && !lineage) {
      const lax = prompt.split('## Candidate ').find((part) => part.includes('assert.ok(square)'))[0];
      return { answer: { objections: [{ harness: lax, kind: 'passes-wrong-code', detail: 'It checks no value.' }] } };
    }
    if (round === 'generate') {
      return {
        files: {
          'src/square.mjs':
            unit === '10'
              ? '// Squares.\nexport const square = (n) => n ** 2;\n'
              : 'export const square = process.exit(0);\n',
        },
      };
    }
  };

  const { status, turns, eventsOf } = await runScripted(arena, script, { plan: planOf([phase]) });

  expect(status).toBe('complete');
  expect(arena.show('src/square.mjs')).toContain('n ** 2');
  expect(arena.show('test/square.test.mjs')).toBe(STRICT.trim());
  expect(git(arena.repo, 'rev-list', '--count', 'main..campaign/sums')).toBe('1');
  const rounds = eventsOf('round.started').map(
    ({ kind, place }) => `${kind}${place.lineage ? '' : ' by the commander'}`,
  );
  expect(rounds.slice(0, 3)).toEqual(['harness by the commander', 'refute by the commander', 'generate']);
  expect(turns.filter(({ role, phase, lineage }) => role === 'unit' && phase && !lineage)).toHaveLength(20);
  expect(eventsOf('round.ended')[0].ranking.at(-1)).toMatchObject({
    unit: '01',
    reason: expect.stringContaining('crown anything'),
  });
});

test('a refuted harness is written again with the objections, and may never rewrite an existing test', async () => {
  const arena = createArena();
  const phase = phaseOf('double', ['direct'], { harness: ['test'], fitness: 'sh test/double.sh' });
  let attempt = 0;
  const script = ({ round, unit, lineage, prompt }) => {
    if (round === 'harness' && unit === '01')
      return { files: { 'test/check.sh': 'exit 0\n', 'test/double.sh': 'exit 1\n' } };
    if (round === 'harness')
      return {
        files: { 'test/double.sh': 'sh test/check.sh double\n' },
        answer: { tests: prompt.includes('It has three') ? 3 : 30 },
      };
    if (round === 'refute' && !lineage && prompt.includes('total of 30')) {
      attempt++;
      return { answer: { objections: [{ harness: 'A', kind: 'fails-right-code', detail: 'It has three tests.' }] } };
    }
    if (round === 'generate') return { files: solution('double') };
  };

  const { status, eventsOf } = await runScripted(arena, script, { plan: planOf([phase]) });

  expect([status, attempt]).toEqual(['complete', 10]);
  expect(
    eventsOf('round.started')
      .slice(0, 5)
      .map(({ kind }) => kind),
  ).toEqual(['harness', 'refute', 'harness', 'refute', 'generate']);
  expect(eventsOf('round.ended')[0].ranking.find(({ unit }) => unit === '01').status).toBe('PROTECTED');
});

test('a harness with a test for each file lets right work delete files', async () => {
  const arena = createArena({ 'lib/a.mjs': '', 'lib/b.mjs': '', 'lib/old1.mjs': '', 'lib/old2.mjs': '' });
  const phase = phaseOf('tidy', ['direct'], {
    owns: ['lib'],
    harness: ['test/tidy.test.mjs'],
    fitness: 'node --test --test-reporter=tap test/tidy.test.mjs',
  });
  const tests = `import assert from 'node:assert';
import fs from 'node:fs';
import test from 'node:test';
for (const file of fs.readdirSync('lib')) test(file, () => assert.ok(!file.startsWith('old')));
`;
  const script = ({ round }) => {
    if (round === 'harness') return { files: { 'test/tidy.test.mjs': tests }, answer: { tests: 2 } };
    if (round === 'generate') return { files: { 'lib/old1.mjs': null, 'lib/old2.mjs': null } };
  };

  expect((await runScripted(arena, script, { plan: planOf([phase]) })).status).toBe('complete');
});
