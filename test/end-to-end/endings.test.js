import { expect, test } from 'vitest';
import { createReport, readStatus } from '../../index.ts';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { createArena, runArguments, runCommand, runScripted, solving } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

const ONE_TRY = { limits: { repairs: 0, generations: 1 } };
const QUESTION = 'Are refunds rounded up or down?';

const inOrder = (...parts) => new RegExp(parts.join('.*'), 's');
const patchIn = (message) => /^Best patch so far: (.*)$/m.exec(message)[1];

test("an ending leads with the best lineage's failing test, then a patch that applies, then the next command", async () => {
  const arena = createArena({
    'src/add.cjs': 'module.exports = () => 0;\n',
    'test/add.test.cjs': `const [test, assert, add] = ['node:test', 'node:assert', '../src/add.cjs'].map(require);
test('small', () => assert.equal(add(1, 2), 3));
test('large', () => assert.equal(add(20, 50), 70, '<b>\`\`\` not seventy'));\n`,
  });
  const fitness = 'node --test --test-reporter=tap test/add.test.cjs';
  const plan = planOf([phaseOf('add', ['far', 'near'], { owns: ['src'], fitness })], ONE_TRY);
  const script = ({ round, lineage }) =>
    round && { files: { 'src/add.cjs': `module.exports = () => ${lineage === 'near' ? 3 : 4};\n` } };

  const { message, eventsOf } = await runScripted(arena, script, { plan });

  const story = ['add/near', fitness, 'Failing: large', 'not seventy', 'Best patch', '1 of 2 tests', 'campaign resume'];
  const { markdown, html } = createReport(arena);
  expect(message).toMatch(inOrder('^In ', ...story));
  expect(message).not.toMatch(/duration_ms|node:internal/);
  expect([eventsOf('campaign.ended')[0].message, readStatus(arena).message]).toEqual([message, message]);
  expect(markdown).toMatch(inOrder('Not finished', 'Multiply', ...story, '<details>'));
  expect(html).toMatch(inOrder(...story, 'Multiply'));
  expect(markdown).toMatch(/^````\nnot ok 2 - large/m);
  expect(html).not.toContain('<b>```');
  git(arena.repo, 'apply', patchIn(message));
  expect(git(arena.repo, 'diff')).toContain('+module.exports = () => 3;');
});

test('an ending shows neither the name nor the output of a held-out test', async () => {
  const arena = createArena({
    'held/case.sh': 'echo "not ok 1 - SECRET name"; echo "Error: SECRET value" >&2; echo 1..1; exit 1\n',
  });
  const fitness = 'if [ -e held/case.sh ]; then sh held/case.sh; fi';
  const plan = planOf([phaseOf('double', ['direct'], { fitness, holdout: 'held' })], ONE_TRY);

  const { message } = await runScripted(arena, solving, { plan });

  expect(message).toMatch(inOrder('held-out', 'Best patch'));
  expect(message + Object.values(createReport(arena))).not.toContain('SECRET');
});

test('a question is shown as soon as its round ends, and leads the ending', async () => {
  const arena = createArena();
  const asking = `case $ask in generate) answer='{"outcome":"done","summary":"\\u001b[2J${QUESTION}"}' ;; esac`;

  const { stdout } = await runCommand(arena, runArguments(arena, planOf(undefined, ONE_TRY)), {
    STAND_IN_WORK: asking,
  });

  const [story, cause] = stdout.split('\n\n');
  expect(story).toContain(`units 01-10 changed nothing, and said: "${QUESTION}"`);
  expect(cause).toContain(`Units 01-10 changed nothing, and said:\n    ${QUESTION}`);
});

test('what units said reaches the next judge and fleet, also where the best candidate is older', async () => {
  const remark = 'I cannot tell whether halves are rounded up.';
  const plan = planOf(undefined, { limits: { repairs: 1, generations: 2 } });
  const script = ({ round, generation }) =>
    round === 'generate' && generation === 0
      ? { files: { 'src/double.sh': 'echo 2\n' } }
      : { text: remark, answer: round && { summary: '' } };

  const { turns, message } = await runScripted(createArena(), script, { plan });

  const later = turns.filter(({ generation }) => generation === 1);
  expect(later.length).toBeGreaterThan(10);
  expect(later.filter(({ prompt }) => !prompt.includes(remark)).length).toBe(0);
  expect(message).toMatch(inOrder('^In double/direct, the best', 'double of 2 gave 2', 'rounded up', '1 of 3 tests'));
});

test('a harness that was never written is explained by its units', async () => {
  const phase = phaseOf('double', ['direct'], { fitness: 'sh test/new.sh', harness: ['test/new.sh'] });
  const outcome = { status: 'answered', text: QUESTION };

  const { message } = await runScripted(createArena(), ({ round }) => round && { outcome }, {
    plan: planOf([phase], ONE_TRY),
  });

  expect(message).toMatch(inOrder('^In phase double, the last harness', 'rounded up', 'no patch', 'campaign resume'));
});

test('a red final gate is quoted, and the patch is the work so far', async () => {
  const plan = planOf(undefined, { finalGate: 'cat NEWS', ...ONE_TRY });

  const { message } = await runScripted(createArena(), solving, { plan });

  expect(message).toMatch(inOrder('^In the final check', 'NEWS: No such file', 'last checkpoint', 'campaign resume'));
});

test('a spent window stays short, and a spent total names the patch', async () => {
  const arena = createArena();
  const waiting = await runScripted(arena, solving, { plan: planOf(), budgets: { windowCalls: 10 } });
  const spent = await runScripted(arena, solving, { budgets: { calls: 10 } });

  expect([waiting.status, waiting.message.includes('\n')]).toEqual(['window-spent', false]);
  expect(spent.message).toMatch(inOrder('^The limit on calls', 'Best patch', 'passes 3 of 3 tests'));
});
