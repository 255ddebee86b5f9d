import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';

const roundsOf = ({ eventsOf }) => eventsOf('round.started').map(({ kind }) => kind);

/** Shell that counts its runs on trees that solve the phase, in `n`. On any other it sets `n` to 0. */
function counting({ root }) {
  const path = join(root, 'runs');
  writeFileSync(path, '');
  return `n=0; if grep -q 2 src/double.sh; then echo >>${path}; n=$(wc -l <${path}); fi`;
}
const solvingOnce = ({ round }) => (round === 'generate' ? { files: solution('double') } : undefined);

test.each([1, 2, 4])('a gate that is red on run %i of the winner is run again, and no fleet is paid', async (nth) => {
  const arena = createArena();

  const run = await runScripted(arena, solvingOnce, {
    plan: planOf(undefined, { gate: `${counting(arena)}; [ $n != ${nth} ]` }),
  });

  expect([run.status, roundsOf(run)]).toEqual(['complete', ['generate', 'refute', 'advise']]);
});

test('a repair that rightly changes nothing has the tree in hand judged again', async () => {
  const arena = createArena();
  const gate = `${counting(arena)}; [ $n != 1 ]; [ $n != 2 ]`.replaceAll('; [', '\n[');

  const run = await runScripted(arena, solvingOnce, { plan: planOf(undefined, { gate }) });

  expect([run.status, roundsOf(run)]).toEqual(['complete', ['generate', 'repair', 'refute', 'advise']]);
});

test('a gate that also fails now and then on the base does not make the winner flaky', async () => {
  const arena = createArena();
  const path = join(arena.root, 'runs');
  writeFileSync(path, '');
  // Twice on the winner within five runs, and then once on the base.
  const gate = `echo >>${path}; case $(wc -l <${path}) in 5 | 7 | 9) exit 1 ;; esac`;

  const run = await runScripted(arena, solvingOnce, { plan: planOf(undefined, { gate }) });

  expect([run.status, roundsOf(run)]).toEqual(['complete', ['generate', 'refute', 'advise']]);
});

test('reviewers rank only candidates that pass the gate, however far down the order they are', async () => {
  const arena = createArena();
  const script = ({ round, unit }) =>
    round === 'generate'
      ? { files: solution('double', unit < '09' ? `SHORTCUT ${unit}` : `by ${unit}\n# at length`) }
      : undefined;

  const run = await runScripted(arena, script, {
    plan: planOf(undefined, { gate: '! grep -q SHORTCUT src/double.sh' }),
  });

  expect(roundsOf(run)).toEqual(['generate', 'judge', 'refute', 'advise']);
  expect(run.turns.find(({ round }) => round === 'judge').prompt).not.toContain('# SHORTCUT');
  expect(arena.show('src/double.sh')).toContain('at length');
});

test('when no candidate passes the gate, a repair with its output comes before any review', async () => {
  const arena = createArena();
  const script = ({ round, unit }) =>
    ({ generate: { files: solution('double', `SHORTCUT ${unit}`) }, repair: { files: solution('double') } })[round];

  const run = await runScripted(arena, script, { plan: planOf(undefined, { gate: '! grep SHORTCUT src/double.sh' }) });

  expect(roundsOf(run)).toEqual(['generate', 'repair', 'refute', 'advise']);
  expect(run.turns.find(({ round }) => round === 'repair').prompt).toMatch(/What failed.*# SHORTCUT 01/s);
});

test('repairs go on while they pass more of the gate, and a round that gains nothing ends its generation', async () => {
  const arena = createArena();
  const gate = `n=$(sed -n 's/.*# //p' src/double.sh); echo FITNESS pass=\${n:-9}/9; [ \${n:-9} = 9 ]`;
  const marks = [1, 2, 3, 3, 9];
  let nth = -1;
  const script = ({ round, question }) => {
    if (question === 'brief' || question === 'diagnosis') nth++;
    if (round === 'generate' || round === 'repair') return { files: solution('double', marks[nth]) };
  };

  const run = await runScripted(arena, script, { plan: planOf(undefined, { gate, limits: { repairs: 9 } }) });

  expect(run.eventsOf('squad.ended')[0]).toMatchObject({
    status: 'blocked',
    reason: expect.stringContaining('improved on nothing'),
  });
  expect(run.eventsOf('round.started').filter(({ place }) => place.generation === 0 && place.lineage)).toHaveLength(4);
});

test('with no limit given, a campaign has three times the calls of a clean one, and 100 at least', async () => {
  const plans = [planOf(), planOf([{ ...planOf().phases[0], lineages: ['a', 'b'].map((id) => ({ id, brief: id })) }])];
  const limits = [];
  for (const plan of plans)
    limits.push((await runScripted(createArena(), solvingOnce, { plan })).eventsOf('campaign.planned')[0].worstCase);

  expect(limits).toMatchObject([
    { cleanCalls: 32, calls: 100 },
    { cleanCalls: 62, calls: 186 },
  ]);
});

test("a flake of another kind at the base does not excuse the candidate's own", async () => {
  const arena = createArena();
  const once = `if mkdir ${arena.root}/seen 2>/dev/null; then echo port in use; exit 1; fi`;
  const gate = `${once}\n${counting(arena)}\ncase $n in 1 | 4) echo data race; exit 1 ;; esac`;

  const run = await runScripted(arena, solvingOnce, { plan: planOf(undefined, { gate }) });

  expect(run.eventsOf('gate.ran').find(({ green }) => !green).reason).toContain('It is flaky');
});

test('in the last phase, a candidate that passes the final gate too is preferred', async () => {
  const arena = createArena();
  const script = ({ round, unit }) =>
    round === 'generate' ? { files: solution('double', unit === '07' ? 'clean' : 'SHORTCUT') } : undefined;

  const run = await runScripted(arena, script, {
    plan: planOf(undefined, { finalGate: '! grep SHORTCUT src/double.sh' }),
  });

  expect([run.status, roundsOf(run)]).toEqual(['complete', ['generate', 'refute', 'advise']]);
});

test('units that hand in a draft with a question are heard, and no successor asks it again', async () => {
  const script = ({ round, unit }) =>
    ['generate', 'repair'].includes(round)
      ? { files: { 'src/double.sh': `# ${round} ${unit}\n` }, answer: { summary: 'I began. Cents or euros?' } }
      : undefined;

  const run = await runScripted(createArena(), script, { plan: planOf() });

  expect([run.status, roundsOf(run)]).toEqual(['deferred', ['generate', 'repair']]);
  expect(run.message).toContain('Cents or euros?');
});
