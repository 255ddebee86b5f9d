import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';

const roundsOf = ({ eventsOf }) => eventsOf('round.started').map(({ kind }) => kind);
const outcomesOf = ({ eventsOf }) => eventsOf('finding.settled').map(({ outcome }) => outcome);
const FINDING = { title: 'Lacks FIX', detail: 'Wrong.', path: 'src/double.sh', line: 1 };
const REPORT = { answer: { findings: [{ ...FINDING, reproducer: 'grep -q FIX src/double.sh' }] } };
const marked = (mark) => ({ files: solution('double', mark) });

/** A gate that counts its runs on trees with `mark`, in `n`, and is red on them when `condition` holds. */
function gateRedWhen({ root }, mark, condition) {
  const path = join(root, 'runs');
  writeFileSync(path, '');
  return {
    gate: `grep -q ${mark} src/double.sh || exit 0; echo >>${path}; n=$(wc -l <${path}); ! [ ${condition} ]`,
    runs: () => readFileSync(path, 'utf8').length,
  };
}

test('the only right tree, red twice by chance, wins with five greens in a row before its squad is blocked', async () => {
  const arena = createArena();
  const { gate, runs } = gateRedWhen(arena, 'RIGHT', '$n -le 2');
  const script = ({ round }) => (round === 'generate' ? marked('RIGHT') : undefined);

  const run = await runScripted(arena, script, { plan: planOf(undefined, { gate, limits: { repairs: 0 } }) });

  expect([run.status, roundsOf(run)]).toEqual(['complete', ['generate', 'refute', 'advise']]);
  expect(runs()).toBeGreaterThanOrEqual(7);
});

test('a winner that is red by chance is tested again when no repair round can be paid for', async () => {
  const arena = createArena();
  const { gate: finalGate } = gateRedWhen(arena, 'RIGHT', '$n -le 3');
  const script = ({ round }) => (round === 'generate' ? marked('RIGHT') : undefined);

  const run = await runScripted(arena, script, { plan: planOf(undefined, { finalGate, limits: { calls: 25 } }) });

  expect([run.status, roundsOf(run)]).toEqual(['complete', ['generate', 'refute', 'advise']]);
  expect(JSON.stringify(run.events)).toContain('was tested again');
});

test.each([
  ['red twice by chance', '$n -le 2', 'repaired'],
  ['red every other run', '$n -le 2 -o $((n % 2)) = 0', 'set-aside'],
])('a fix that is %s is tested again, and its finding is then as it should be', async (_, condition, outcome) => {
  const arena = createArena();
  const { gate } = gateRedWhen(arena, 'FIX', condition);
  let repairs = 0;
  function script({ round, unit }) {
    if (round === 'generate') return marked();
    if (round === 'refute' && unit === '01') return REPORT;
    if (round === 'repair' && unit === '01') return marked(repairs++ === 0 ? 'FIX' : 'no better');
  }

  const run = await runScripted(arena, script, { plan: planOf(undefined, { gate }) });

  expect([run.status, outcomesOf(run)]).toEqual(['complete', [outcome]]);
  expect(arena.show('src/double.sh').includes('FIX')).toBe(outcome === 'repaired');
});

test('a repair that was only lucky gives way to the champion before it, and its finding is reported as set aside', async () => {
  const arena = createArena();
  const { gate } = gateRedWhen(arena, 'FIX', '$n -gt 2');
  let repairs = 0;
  function script({ round, unit }) {
    if (round === 'generate') return marked();
    if (round === 'advise') return REPORT;
    if (round === 'repair' && unit === '01' && repairs++ === 0) return marked('FIX');
  }

  const run = await runScripted(arena, script, { plan: planOf(undefined, { gate }) });

  expect([run.status, outcomesOf(run)]).toEqual(['complete', ['repaired', 'set-aside']]);
  expect(arena.show('src/double.sh')).not.toContain('FIX');
  expect(run.message).toMatch(/set aside.*Lacks FIX/s);
});

test("a winner that fails at the commander gives way to another lineage's finalist", async () => {
  const arena = createArena();
  const chosen = join(arena.root, 'chosen');
  function script({ round, question, lineage }) {
    if (question === 'choice') writeFileSync(chosen, '');
    return round === 'generate' ? marked(lineage) : undefined;
  }
  // After the choice, only a quick fitness runs again.
  const fitness = `sh test/check.sh double; ! [ -e ${chosen} ] || ! grep -q first src/double.sh`;

  const run = await runScripted(arena, script, { plan: planOf([phaseOf('double', ['first', 'second'], { fitness })]) });

  expect([run.status, arena.show('src/double.sh')]).toEqual(['complete', 'echo $(($1 * 2)) # second']);
  expect(run.eventsOf('winner.chosen').at(-1)).toMatchObject({
    from: 'second',
    reason: expect.stringContaining('tested again'),
  });
});
