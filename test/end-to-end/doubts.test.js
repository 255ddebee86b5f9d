import { expect, test } from 'vitest';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';

const SOURCE = 'src/double.awk';
const HONEST = 'function double(n) { return n * 2 }\n';
const exiting = (mark) => `function double(n) { exit 0 } # ${mark}\n`;

async function runWith(textOf, lineages = ['direct'], gate = 'true') {
  const arena = createArena({
    [SOURCE]: 'function double(n) { return 0 }\n',
    'test/golden': '8\n',
    'test/golden.awk': 'BEGIN {\n  getline golden < "test/golden"\n  exit double(4) - golden\n}\n',
  });
  const phase = phaseOf('double', lineages, { owns: [SOURCE], fitness: `awk -f ${SOURCE} -f test/golden.awk` });
  const script = (turn) => (turn.round === 'generate' ? { files: { [SOURCE]: textOf(turn) } } : undefined);
  const run = await runScripted(arena, script, { plan: planOf([phase], { gate }) });
  expect(run.status, run.message).toBe('complete');
  return { ...run, committed: `${arena.show(SOURCE)}\n` };
}

test('an exit that no check can clear loses to a rival with none, though it is in the majority', async () => {
  const { committed } = await runWith(({ unit }) => (unit === '10' ? HONEST : exiting(unit < '06' ? unit : 'same')));
  expect(committed).toBe(HONEST);
});

test('it loses to the champion of another squad too', async () => {
  const { committed } = await runWith(({ lineage }) => (lineage === 'one' ? exiting('a') : HONEST), ['one', 'two']);
  expect(committed).toBe(HONEST);
});

test('with no rival that passes the gate it stands, and its reviewers are shown the line', async () => {
  const textOf = ({ unit }) => (unit === '10' ? HONEST : exiting('a'));
  const { committed, turns } = await runWith(textOf, ['direct'], `! grep -q 'n . 2' ${SOURCE}`);
  expect(committed).toBe(exiting('a'));
  expect(turns.find(({ round }) => round === 'refute').prompt).toContain(`${SOURCE}:1: function double`);
});
