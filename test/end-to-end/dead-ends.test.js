import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving } from '../support/campaigns.js';

test("a phase cannot rewrite what runs a later phase's tests", async () => {
  const arena = createArena({ 'tools/triple.sh': 'sh test/check.sh triple\n' });
  const plan = planOf([
    phaseOf('double', ['direct'], { owns: ['src/double.sh', 'tools'] }),
    phaseOf('triple', ['direct'], { fitness: 'sh tools/triple.sh' }),
  ]);
  const script = (turn) =>
    turn.phase === 'double' && turn.round === 'generate' && turn.unit !== '10'
      ? { files: { ...solution('double'), 'tools/triple.sh': 'exit 0\n' } }
      : solving(turn);

  const { eventsOf } = await runScripted(arena, script, { plan });

  expect(eventsOf('round.ended')[0].ranking.map(({ status }) => status)).toEqual([
    'GREEN',
    ...Array(9).fill('PROTECTED'),
  ]);
  expect(arena.show('src/triple.sh')).toContain('* 3');
});

test('once any run has counted its tests, a candidate that only exits early cannot win a later round', async () => {
  const arena = createArena({ 'test/load.sh': '. src/new.sh\necho "FITNESS pass=$passed/3"\n[ $passed = 3 ]\n' });
  const phase = phaseOf('new', ['direct'], { owns: ['src/new.sh'], fitness: 'sh test/load.sh' });
  const writing = (text) => ({ files: { 'src/new.sh': `${text}\n` } });
  const script = ({ round, unit, generation }) => {
    if (generation === 1 && round === 'generate') return writing('passed=3');
    if (round === 'generate') return writing({ '01': 'exit 0', '02': 'passed=1' }[unit] ?? 'exit 2');
    if (round === 'repair') return writing(`exit ${unit === '01' ? 0 : 2}`);
  };

  await runScripted(arena, script, { plan: planOf([phase]) });

  expect(arena.show('src/new.sh')).toBe('passed=3');
});

test('a candidate that breaks setup is repaired from where it stands', async () => {
  const arena = createArena({ 'requirements.txt': 'sound\n' });
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src', 'requirements.txt'] })], {
    setup: '! grep unknown requirements.txt',
  });
  const script = ({ round }) =>
    ({
      generate: { files: { ...solution('double'), 'requirements.txt': 'unknown\n' } },
      repair: { files: { 'requirements.txt': 'known\n' } },
    })[round];

  const { status, turns } = await runScripted(arena, script, { plan });

  expect(status).toBe('complete');
  expect(turns.find(({ round }) => round === 'repair').prompt).toContain('setup command failed');
  expect(arena.show('src/double.sh')).toContain('* 2');
});

test('the gate may count fewer tests after a phase that was given a test file by name', async () => {
  const arena = createArena({
    'test/cases.txt': 'kept\nobsolete\n',
    'test/count.sh': 'n=$(wc -l <test/cases.txt)\necho FITNESS pass=$n/$n\n',
  });
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src', 'test/cases.txt'] })], {
    gate: 'sh test/count.sh',
  });
  const script = ({ round }) =>
    round === 'generate' ? { files: { ...solution('double'), 'test/cases.txt': 'kept\n' } } : undefined;

  expect((await runScripted(arena, script, { plan })).status).toBe('complete');
});
