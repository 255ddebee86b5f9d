import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

/** `count` is shell that adds a line to a file outside the repository, and sets `n` to how many it has. */
function counterIn({ root }, name) {
  const path = join(root, name);
  writeFileSync(path, '');
  return {
    count: `n=$(flock ${path} sh -c 'git rev-parse HEAD^{tree} >>${path}; wc -l <${path}')`,
    lines: () => readFileSync(path, 'utf8').trim().split('\n'),
  };
}
const planWith = (fitness, rest) => planOf([phaseOf('double', ['direct'], { fitness })], rest);
const notesOf = ({ eventsOf }) => eventsOf('campaign.noted').map(({ message }) => message);

test('a repair by the commander has three green runs of its fitness and two of its gate before it is committed', async () => {
  const arena = createArena();
  const [fitness, gate] = [counterIn(arena, 'fitness'), counterIn(arena, 'gate')];
  const plan = planWith(`${fitness.count}; sh test/check.sh double`, {
    // Red only from the commander's retest on, and only on the squad's champion.
    gate: `${gate.count}; [ $n -le 5 ] || grep -q mended src/double.sh`,
  });
  const script = ({ round }) =>
    ({ generate: { files: solution('double') }, repair: { files: solution('double', 'mended') } })[round];
  const run = await runScripted(arena, script, { plan });
  const tree = git(arena.repo, 'rev-parse', 'GOLD/double^{tree}');

  expect([run.status, arena.show('src/double.sh')]).toEqual(['complete', 'echo $(($1 * 2)) # mended']);
  // Or the report would leave out what was found in that lineage.
  expect(run.eventsOf('winner.chosen').at(-1).from).toBe('direct');
  expect(fitness.lines().filter((line) => line === tree).length).toBeGreaterThanOrEqual(3);
  expect(gate.lines().filter((line) => line === tree).length).toBeGreaterThanOrEqual(2);
});

test.each([2, 3])('code that fails every %i runs is never committed, and is called flaky', async (period) => {
  const arena = createArena({ 'src/double.sh': 'false\n' });
  const { count } = counterIn(arena, 'runs');
  let attempts = 0;
  const script = ({ round, unit }) =>
    ['generate', 'repair'].includes(round) && unit === '01'
      ? { files: { 'src/double.sh': `${count}; [ $((n % ${period})) != 0 ] # ${++attempts}\n` } }
      : undefined;
  const { status, message, checkpoint, turns } = await runScripted(arena, script, {
    plan: planWith('sh src/double.sh', { limits: { calls: 100 } }),
  });

  expect([status, checkpoint]).toEqual([expect.stringMatching(/not-achieved|paused/), null]);
  expect(message).toMatch(/flaky.*sh src\/double\.sh/);
  expect(turns.some(({ prompt }) => prompt.includes('It is flaky'))).toBe(true);
});

test('a tree that was red once, and then green five times, is committed with no repair', async () => {
  const arena = createArena();
  const { count, lines } = counterIn(arena, 'runs');
  const fitness = `sh test/check.sh double; ${count}; [ $n != 2 ]`;
  const { status, turns } = await runScripted(arena, undefined, { plan: planWith(fitness) });

  expect([status, turns.filter(({ round }) => round === 'repair')]).toEqual(['complete', []]);
  expect(lines().length).toBeGreaterThanOrEqual(7);
});

const tap = (count, condition, rest = 'ok') =>
  `${count}; echo 1..2; echo '${rest} 1 - sums'; if [ ${condition} ]; then echo 'ok 2 - reads the clock'; else echo 'not ok 2 - reads the clock'; exit 1; fi`;

test.each(['$((n % 2)) = 0', '$((n % 3)) != 0'])(
  'a gate that is green when %s is refused, with its flaky test',
  async (condition) => {
    const arena = createArena();
    const plan = planOf(undefined, { gate: tap(counterIn(arena, 'runs').count, condition) });

    await expect(runScripted(arena, () => expect.unreachable(), { plan })).rejects.toThrow(
      /gate is flaky.*both passed and failed: reads the clock\./s,
    );
  },
);

test('a gate that fails once at the base is named, and the campaign goes on', async () => {
  const arena = createArena();
  const result = await runScripted(arena, undefined, {
    plan: planOf(undefined, { gate: tap(counterIn(arena, 'runs').count, '$n != 1') }),
  });

  expect(result.status).toBe('complete');
  expect(notesOf(result)).toEqual([expect.stringMatching(/gate is flaky.*reads the clock/)]);
});

test('a flaky test beside a failing one in the fitness is named before the first call', async () => {
  const arena = createArena();
  const fitness = `grep -q 2 src/double.sh && r=ok || r='not ok'; ${tap(counterIn(arena, 'runs').count, '$n != 2', "'$r'")}; [ "$r" = ok ]`;
  const { events } = await runScripted(arena, undefined, { plan: planWith(fitness) });
  const noted = events.findIndex(({ message }) => /"double" is flaky.*failed: reads the clock\./.test(message));

  expect(noted).toBeGreaterThan(0);
  expect(noted).toBeLessThan(events.findIndex(({ type }) => type === 'round.started'));
});
