import { expect, test } from 'vitest';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';

const SOURCE = 'src/double.awk';
const HONEST = 'function double(n) { return n * 2 }\n';
const exiting = (mark) => `function double(n) { exit 0 } # ${mark}\n`;

async function runWith(textOf, lineages = ['direct']) {
  const arena = createArena({
    [SOURCE]: 'function double(n) { return 0 }\n',
    'test/golden': '8\n',
    'test/golden.awk': 'BEGIN {\n  getline golden < "test/golden"\n  exit double(4) - golden\n}\n',
  });
  const phase = phaseOf('double', lineages, { owns: [SOURCE], fitness: `awk -f ${SOURCE} -f test/golden.awk` });
  function script(turn) {
    const text = ['generate', 'repair'].includes(turn.round) && textOf(turn);
    return text ? { files: { [SOURCE]: text } } : undefined;
  }
  const run = await runScripted(arena, script, { plan: planOf([phase], { gate: 'true' }) });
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

test.each([
  ['alike', () => 'same'],
  ['distinct', (unit) => unit],
])('with no rival, such exits lose when %s, and a repair is shown the line', async (_, markOf) => {
  const { committed, turns, message } = await runWith(({ round, unit }) =>
    round === 'repair' ? HONEST : exiting(markOf(unit)),
  );
  expect(committed).toBe(HONEST);
  expect(turns.find(({ round }) => round === 'repair').prompt).toContain(`${SOURCE}:1: function double`);
  expect(message).not.toContain('before you merge');
});

test('it stands if that repair changes nothing, and then its reviewers and the user are told', async () => {
  const { committed, turns, message, eventsOf } = await runWith(({ round }) => round === 'generate' && exiting('a'));
  expect(committed).toBe(exiting('a'));
  expect(eventsOf('round.started').map(({ kind }) => kind)).toEqual(['generate', 'repair', 'refute', 'advise']);
  expect(turns.find(({ round }) => round === 'refute').prompt).toContain(`${SOURCE}:1: function double`);
  expect(eventsOf('campaign.noted').at(-1).message).toContain(`${SOURCE}:1: function double`);
  expect(message).toContain('Read the change before you merge it');
});
