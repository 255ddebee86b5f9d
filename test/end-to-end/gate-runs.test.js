import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DERIVED, phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, createTestClock, runScripted, solving, until } from '../support/campaigns.js';

/** `log` is shell that notes the mark of each solution that it runs on, and sets `n` to how many it has noted. */
function marksIn({ root }, name = 'marks') {
  const path = join(root, name);
  writeFileSync(path, '');
  return {
    log: `sed -n 's/.*# //p' src/double.sh >>${path}; n=$(wc -l <${path})`,
    marks: () => readFileSync(path, 'utf8').split('\n').filter(Boolean),
  };
}
const roundsOf = ({ eventsOf }) => eventsOf('round.started').map(({ kind }) => kind);
const findingOf = (word) => ({
  title: `It lacks ${word}`,
  detail: 'See the reproducer.',
  path: 'src/double.sh',
  line: 1,
  reproducer: `grep -q ${word} src/double.sh`,
});

/** Ten distinct candidates, a review with these findings, and then repairs with the marks that `markOf` gives. */
function repairing(words, markOf) {
  let rounds = 0;
  return ({ round, unit }) => {
    if (round === 'generate') return { files: solution('double', `first ${unit}`) };
    if (round === 'refute' && unit === '01') return { answer: { findings: words.map(findingOf) } };
    if (round === 'repair') return { files: solution('double', markOf(unit, Math.floor(rounds++ / 10))) };
  };
}

test('the gate runs on four finalists and one repair, and a second time on each champion', async () => {
  const arena = createArena();
  const [gate, fitness] = [marksIn(arena), marksIn(arena, 'fitness')];
  const phase = phaseOf('double', ['direct'], { fitness: `${fitness.log}; sh test/check.sh double` });

  const script = repairing(['fixed'], (unit) => `fixed ${unit}`);
  const { status } = await runScripted(arena, script, { plan: planOf([phase], { gate: gate.log }) });

  const winner = arena.show('src/double.sh').split('# ')[1];
  expect(status).toBe('complete');
  expect(new Set(gate.marks().slice(0, 5)).size).toBe(4);
  expect(gate.marks().slice(5)).toEqual([winner, winner]);
  expect(fitness.marks().filter((mark) => mark === winner).length).toBeGreaterThanOrEqual(3);
});

test("the commander's run is made while reviewers think, and none is made again after a restart", async () => {
  const arena = createArena();
  const { log, marks } = marksIn(arena);
  async function script({ round }) {
    if (round === 'refute') await until(() => marks().length === 2);
    return round === 'generate' ? { files: solution('double', 'only') } : undefined;
  }

  const first = await runScripted(arena, script, { plan: planOf(undefined, { gate: log }), allow: [] });
  const second = await runScripted(arena, script);

  expect([first.status, second.status, marks()]).toEqual(['pending-checkpoint', 'complete', ['only', 'only']]);
});

test('a run that counts too few tests while reviewers think is not passed over', async () => {
  const arena = createArena();
  const { log, marks } = marksIn(arena);
  const gate = `${log}; if [ $n = 2 ]; then echo FITNESS pass=1/1; else echo FITNESS pass=2/2; fi`;
  const script = ({ round }) => (round === 'generate' ? { files: solution('double', 'only') } : undefined);

  const { status } = await runScripted(arena, script, { plan: planOf(undefined, { gate }) });

  expect(status).toBe('complete');
  expect(marks().length).toBeGreaterThanOrEqual(2 + 5);
});

test('a repair that breaks the gate gives way to one further down, with no other fleet', async () => {
  const arena = createArena();
  const script = repairing(['fixed'], (unit) => (unit === '10' ? 'fixed with care' : `fixed by SHORTCUT ${unit}`));

  const run = await runScripted(arena, script, { plan: planOf(undefined, { gate: '! grep SHORTCUT src/double.sh' }) });

  expect(roundsOf(run)).toEqual(['generate', 'judge', 'refute', 'repair', 'advise']);
  expect(arena.show('src/double.sh')).toContain('with care');
});

test.each([
  ['every finding', ['fixed']],
  ['only some findings', ['fixed', 'mended']],
])('a repair of %s that breaks the gate is no champion, and the next round starts from it', async (_, words) => {
  const arena = createArena();
  const script = repairing(words, (_unit, nth) => (nth === 0 ? 'fixed by SHORTCUT' : 'fixed and mended'));

  const run = await runScripted(arena, script, { plan: planOf(undefined, { gate: '! grep SHORTCUT src/double.sh' }) });

  const [lost] = run.eventsOf('round.ended').filter(({ round }) => round.endsWith('repair'));
  expect(lost.ranking.map(({ status, unmet, isNearMiss }) => [status, unmet, isNearMiss])).toEqual(
    Array(10).fill(['RED', undefined, true]),
  );
  expect(run.turns.findLast(({ round }) => round === 'repair').prompt).toMatch(/What failed.*# fixed by SHORTCUT/s);
  expect([run.status, arena.show('src/double.sh')]).toEqual(['complete', expect.stringContaining('mended')]);
});

test("the gate and an earlier phase's fitness run side by side", async () => {
  const arena = createArena();
  const meeting = (own, other) =>
    `if grep -q 3 src/triple.sh; then touch ${arena.root}/${own}; until [ -e ${arena.root}/${other} ]; do sleep 0.05; done; fi`;
  const first = phaseOf('double', ['direct'], { fitness: `${meeting('fitness', 'gate')}; sh test/check.sh double` });
  const plan = planOf([first, phaseOf('triple')], { gate: meeting('gate', 'fitness'), limits: { scoring: 2 } });

  expect((await runScripted(arena, solving, { plan })).status).toBe('complete');
});

test.each([
  ['green', 'true', 'complete'],
  ['red', 'false', 'RED_BASELINE'],
])('the commander plans beside a slow gate, and no unit starts unless it is green: %s', async (_, verdict, ending) => {
  const arena = createArena();
  const [started, planned] = ['started', 'planned'].map((name) => join(arena.root, name));
  const gate = `touch ${started}; until [ -e ${planned} ]; do sleep 0.05; done; ${verdict}`;
  const clock = createTestClock();
  let units = 0;
  function script(turn) {
    if (turn.round) units++;
    if (turn.question !== 'plan') return solving(turn);
    writeFileSync(planned, '');
    return { answer: JSON.parse(DERIVED) };
  }
  until(() => existsSync(started)).then(() => clock.advance(10_000));

  const options = { mission: 'Double numbers.', gate, approve: 'always', ports: { clock } };
  const { status, code } = await runScripted(arena, script, options).catch((error) => error);

  expect([status ?? code, units > 0]).toEqual([ending, verdict === 'true']);
});
