import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, startScripted } from '../support/campaigns.js';
import { stopAfterRound } from '../support/rounds.js';

const METRIC = {
  'src/speed': '5\n',
  'test/cases/one.sh': 'echo 0\n',
  'measure.sh':
    'sum=$(cat src/speed); for c in test/cases/*; do sum=$((sum + $(sh $c))); done; echo "FITNESS pass=1/1 metric=$sum"\n',
};
const faster = phaseOf('faster', ['direct'], { owns: ['src', 'test'], fitness: 'sh measure.sh' });

test('a new case does not raise a metric', async () => {
  const added = { 'test/cases/two.sh': 'echo 9\n' };
  const work = { '01': { 'src/speed': '4\n', ...added }, '02': { 'src/speed': '6\n', ...added } };
  const script = ({ round, unit }) => (round === 'generate' ? { files: work[unit] } : undefined);
  const { results } = await stopAfterRound(startScripted(createArena(METRIC), script, { plan: planOf([faster]) }).run);

  expect([results['01'].status, results['02'].status, results['02'].tally.metric]).toEqual(['RED', 'GREEN', 6]);
});

test('a later phase cannot undo a metric', async () => {
  const arena = createArena(METRIC);
  const work = ({ phase, round }) =>
    phase === 'faster' || round === 'repair' ? { 'src/speed': '6\n' } : { ...solution('double'), 'src/speed': '5\n' };
  const script = (turn) => (['generate', 'repair'].includes(turn.round) ? { files: work(turn) } : undefined);
  const { status } = await runScripted(arena, script, {
    plan: planOf([faster, phaseOf('double', ['direct'], { owns: ['src'] })]),
  });

  expect([status, arena.show('src/speed')]).toEqual(['complete', '6']);
});

test('a test that one phase adds does not put the next one\'s "expect" out of reach', async () => {
  const arena = createArena({
    'test/cases/triple.sh': 'sh test/check.sh triple\n',
    'all.sh':
      'p=0 n=0; for c in test/cases/*; do n=$((n + 1)); if sh $c >/dev/null; then p=$((p + 1)); fi; done; echo "FITNESS pass=$p/$n"\n',
  });
  const added = { 'test/cases/double.sh': 'sh test/check.sh double\n' };
  const script = ({ round, phase }) => (round === 'generate' ? { files: { ...solution(phase), ...added } } : undefined);
  const phases = [
    phaseOf('double', ['direct'], { owns: ['src', 'test'] }),
    phaseOf('triple', ['direct'], { fitness: 'sh all.sh', expect: 1 }),
  ];
  const { status, eventsOf } = await runScripted(arena, script, { plan: planOf(phases) });

  expect([status, eventsOf('checkpoint.created')[1].tally.total]).toEqual(['complete', 2]);
});
