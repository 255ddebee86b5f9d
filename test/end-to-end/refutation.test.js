import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';

// Right on 1, 2 and 3, which is all that the tests try.
const buggy = (mark) => ({ 'src/double.sh': `[ $1 -lt 10 ] && echo $(($1 * 2)) || echo 0 # bug of ${mark}\n` });
const findingOf = (title, reproducer) => ({
  title,
  detail: 'See the reproducer.',
  path: 'src/double.sh',
  line: 1,
  reproducer,
});
const LARGE_INPUT = findingOf('Large inputs give 0', '[ "$(sh src/double.sh 50)" = 100 ]');
const reporting = (...findings) => ({ answer: { findings } });

function rulingAll({ schema }, ruling) {
  const ids = Object.keys(schema.properties.rulings.properties);
  return { answer: { rulings: Object.fromEntries(ids.map((id) => [id, ruling])) } };
}

test('a bug that one squad finds disqualifies the same bug in another', async () => {
  const arena = createArena();
  const script = ({ round, lineage, unit }) => {
    if (round === 'generate') return { files: lineage === 'right' ? solution('double', 'right') : buggy(lineage) };
    if (round === 'refute' && lineage === 'watchful' && unit === '07') return reporting(LARGE_INPUT);
    // Half of the repairs keep the bug, and only the reproducer can tell.
    if (round === 'repair')
      return { files: unit <= '05' ? buggy('x') : solution('double', 'repaired, and longer than the bug') };
  };

  const { status, turns, eventsOf } = await runScripted(arena, script, {
    plan: planOf([phaseOf('double', ['careless', 'watchful', 'right'])]),
  });

  expect(status).toBe('complete');
  expect(arena.show('src/double.sh')).not.toContain('bug of');
  expect(eventsOf('finalist.disqualified').map(({ lineage }) => lineage)).toEqual(['careless']);
  expect(eventsOf('finding.settled').map(({ outcome }) => outcome)).toEqual(['repaired']);
  expect(turns.find(({ question }) => question === 'choice').schema.properties.winner.enum).toEqual([
    'watchful',
    'right',
  ]);
  const told = turns.filter(({ prompt }) => prompt.includes(LARGE_INPUT.title)).map(({ lineage }) => lineage);
  expect(new Set(told)).toEqual(new Set(['watchful', undefined]));
});

test('a reproducer that is simply wrong disqualifies nobody', async () => {
  const arena = createArena();
  const script = (turn) => {
    const { round, lineage, question, unit } = turn;
    if (round === 'generate') return { files: solution('double', lineage) };
    if (round === 'repair') return { files: solution('double', 'in vain') };
    if (round === 'refute' && lineage === 'misled' && unit === '01')
      return reporting(findingOf('Always red', 'exit 1'), findingOf('Never red', 'exit 0'));
    // The SL believes it at first, and sees through it once no unit can repair it.
    if (question === 'rulings' && turn.prompt.includes('no green candidate')) {
      return rulingAll(turn, {
        decision: 'rebut',
        reason: 'The script tests nothing.',
        path: 'src/double.sh',
        line: 1,
      });
    }
  };

  const { status, turns, eventsOf } = await runScripted(arena, script, {
    plan: planOf([phaseOf('double', ['misled', 'other'])]),
  });

  expect(status).toBe('complete');
  expect(eventsOf('finding.settled').map(({ outcome }) => outcome)).toEqual(['not-reproduced', 'rebutted']);
  expect(eventsOf('finalist.disqualified')).toEqual([]);
  expect(turns.find(({ question }) => question === 'choice').schema.properties.winner.enum).toEqual([
    'misled',
    'other',
  ]);
  expect(arena.show('src/double.sh')).toContain('# misled');
});

test("a reproducer that leans on one lineage's internals spares another, once the CMDR says so", async () => {
  const arena = createArena();
  const script = ({ round, lineage, question, schema }) => {
    if (round === 'generate') return { files: solution('double', lineage) };
    if (round === 'refute' && lineage === 'first')
      return reporting(findingOf('No marker', 'grep -q marker src/double.sh'));
    if (round === 'repair') return { files: solution('double', 'marker') };
    if (question === 'cause') return { answer: { [Object.keys(schema.properties)[0]]: 'other-cause' } };
    if (question === 'choice') return { answer: { winner: 'second' } };
  };

  const { eventsOf } = await runScripted(arena, script, { plan: planOf([phaseOf('double', ['first', 'second'])]) });

  expect(eventsOf('finding.raised')).toHaveLength(1);
  expect(arena.show('src/double.sh')).toContain('# second');
});

test('when every finalist has a bug that a fallen squad proved, the commander has it repaired', async () => {
  const arena = createArena();
  const script = ({ round, lineage }) => {
    if (round === 'generate') return { files: buggy(lineage) };
    if (round === 'refute' && lineage === 'fallen') return reporting(LARGE_INPUT);
    if (round === 'repair') return { files: solution('double', lineage ?? 'by the commander') };
  };
  // The repaired finalist of `fallen` is green in its squad, and red from the commander's run on.
  const gate = `sh test/check.sh keep && case "$(cat src/double.sh) $CAMPAIGN_JUNIT_PATH" in *'# fallen'*/commander/*) exit 1 ;; esac`;

  const { status, eventsOf } = await runScripted(arena, script, {
    plan: planOf([phaseOf('double', ['careless', 'fallen'])], { gate }),
  });

  expect(status).toBe('complete');
  expect(eventsOf('finalist.disqualified').map(({ lineage }) => lineage)).toEqual(['fallen', 'careless']);
  expect(arena.show('src/double.sh')).toContain('by the commander');
});

test('a rebuttal whose citation leads nowhere does not settle a finding, and a successor still owes the repair', async () => {
  const arena = createArena();
  const script = (turn) => {
    const { round, question, unit } = turn;
    if (round === 'generate') return { files: buggy('generation 0') };
    if (round === 'repair')
      return { files: turn.generation === 1 && unit === '10' ? solution('double') : buggy(turn.generation) };
    if (round === 'refute') return reporting(LARGE_INPUT);
    if (question === 'rulings')
      return rulingAll(turn, { decision: 'rebut', reason: 'Trust me.', path: 'src/double.sh', line: 99 });
  };

  const { status, turns, eventsOf } = await runScripted(arena, script, {
    plan: planOf(undefined, { limits: { repairs: 1 } }),
  });

  expect(status).toBe('complete');
  expect(turns.filter(({ question }) => question === 'rulings')).toHaveLength(9);
  expect(eventsOf('squad.ended').map((event) => event.status)).toEqual(['blocked', 'complete']);
  expect(arena.show('src/double.sh')).not.toContain('bug of');
});

test('a refutation with no green review leaves the squad incomplete, never clean', async () => {
  const arena = createArena();
  const script = ({ round }) => {
    if (round === 'generate') return { files: solution('double') };
    if (round === 'refute') return reporting({ ...LARGE_INPUT, path: 'src/imagined.sh' });
  };

  const { status, checkpoint, eventsOf } = await runScripted(arena, script, {
    plan: planOf(undefined, { limits: { repairs: 0, generations: 1 } }),
  });

  expect([status, checkpoint]).toEqual(['not-achieved', null]);
  expect(eventsOf('squad.ended')).toMatchObject([
    { status: 'blocked', reason: expect.stringContaining('usable review') },
  ]);
});

test('a finding with no reproducer is not repaired by the smallest change, and an absolute citation counts', async () => {
  const arena = createArena();
  const script = ({ round, question, unit, cwd, prompt }) => {
    if (round === 'generate') return { files: buggy('x') };
    if (round === 'refute') return reporting({ ...LARGE_INPUT, path: `${cwd}/src/double.sh`, reproducer: null });
    if (round === 'repair')
      return { files: unit === '01' ? buggy('the lazy') : { 'src/double.sh': '# Honest.\necho $(($1 * 2))\n' } };
    if (question === 'confirmation')
      return { answer: { [prompt.split('## Candidate ').find((part) => part.includes('the lazy'))[0]]: 'not-fixed' } };
  };

  const { eventsOf } = await runScripted(arena, script, { plan: planOf() });

  expect(eventsOf('finding.raised')).toMatchObject([{ path: 'src/double.sh' }]);
  expect(arena.show('src/double.sh')).toContain('Honest');
});
