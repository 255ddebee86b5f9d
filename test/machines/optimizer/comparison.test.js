import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { compare } from '../../../machines/optimizer/comparison.ts';

const LOWER = { metric_direction: 'lower', min_delta: 0 };
const TRIALS = 2000;

function seededNormal(seed) {
  let state = seed;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

function decide(question, measure) {
  const steps = compare({ objective: LOWER, best: 100, noise: 'exact', candidates: ['a'], ...question });
  const requests = [];
  let step = steps.next();
  while (!step.done) {
    requests.push(step.value.subject);
    step = steps.next(measure(step.value.subject, requests.length));
  }
  return { ...step.value, requests };
}

/** One candidate in each trial has the true `gain`; the others change nothing. */
function simulate({ count, gain, noise = 'noisy', distort = (value) => value, objective = LOWER, level = 100 }) {
  const normal = seededNormal(count * 1000 + gain * 100 + 1);
  const candidates = Array.from({ length: count }, (_, index) => `c${index}`);
  const sign = objective.metric_direction === 'lower' ? -1 : 1;
  const trials = Array.from({ length: TRIALS }, (_, trial) => {
    const better = candidates[trial % count];
    const measure = (subject, run) =>
      distort(level + Math.abs(level) * ((subject === better ? sign * gain : 0) + 0.05 * normal()), run);
    const { decision, winner, requests } = decide(
      { objective, best: measure('baseline', 0), noise, candidates },
      measure,
    );
    return { isKept: decision === 'kept' && (gain === 0 || winner === better), samples: requests.length };
  });
  return {
    kept: mean(trials.map(({ isKept }) => Number(isKept))),
    samples: mean(trials.map(({ samples }) => samples)),
  };
}

describe('with 5% noise, at most 5% of changes that do nothing are kept, and at least 90% of 10% gains', () => {
  test.each([
    ['one candidate', { count: 1 }],
    ['best of ten', { count: 10 }],
    ['one candidate, noise not yet known', { count: 1, noise: 'unknown' }],
    ['best of ten, noise not yet known', { count: 10, noise: 'unknown' }],
    [
      'a negative score, higher is better',
      { count: 10, level: -100, objective: { ...LOWER, metric_direction: 'higher' } },
    ],
    ['a machine that speeds up 1% per run', { count: 10, distort: (value, run) => value * 0.99 ** run }],
    ['a coarse clock whose readings often repeat', { count: 10, noise: 'unknown', level: 20, distort: Math.round }],
  ])('%s', (name, setting) => {
    const [idle, real] = [0, 0.1].map((gain) => simulate({ ...setting, gain }));
    const figures = ({ kept, samples }) => `${(kept * 100).toFixed(1)}% kept, ${samples.toFixed(1)} samples`;
    process.stdout.write(`noise, ${name}: no change ${figures(idle)}; 10% gain ${figures(real)}\n`);
    expect(idle.kept).toBeLessThanOrEqual(0.05);
    expect(real.kept).toBeGreaterThanOrEqual(0.9);
  });
});

test('an exact metric pays one run for a loss, and three pairs with the baseline more for a win', () => {
  expect(decide({}, () => 100)).toMatchObject({ decision: 'reverted', requests: ['a'] });
  expect(decide({}, (subject) => (subject === 'a' ? 99.9 : 100))).toMatchObject({
    decision: 'kept',
    after: 99.9,
    noise: 'exact',
    requests: ['a', 'baseline', 'a', 'a', 'baseline', 'baseline', 'a'],
  });
});

test('a win that does not repeat makes an exact metric noisy', () => {
  expect(decide({}, (_, run) => (run === 1 ? 50 : 100))).toMatchObject({ decision: 'reverted', noise: 'noisy' });
});

test.each(['exact', 'unknown'])('with %s noise, a baseline that has moved is what a candidate must beat', (noise) => {
  expect(decide({ noise }, () => 80)).toMatchObject({ decision: 'reverted', noise: 'noisy' });
  expect(decide({ noise }, (subject) => (subject === 'a' ? 40 : 80))).toMatchObject({ decision: 'kept', after: 50 });
});

test.each([2, 2.4, 2.5, 2.6])('a timing near %d that was rounded to 3 at init rarely keeps an idle change', (level) => {
  const normal = seededNormal(1);
  const isKept = () => decide({ best: 3 }, () => Math.round(level * (1 + 0.05 * normal()))).decision === 'kept';
  expect(mean(Array.from({ length: TRIALS }, () => Number(isKept())))).toBeLessThanOrEqual(0.03);
});

test('a gain that the noise hides is inconclusive after twenty pairs', () => {
  const found = decide({ noise: 'noisy' }, (subject, run) => (subject === 'a' ? (run % 4 === 2 ? 80 : 119) : 100));
  expect(found.decision).toBe('inconclusive');
  expect(found.pairs).toHaveLength(20);
});

test('a certain gain below min_delta is reverted', () => {
  const question = { noise: 'noisy', objective: { ...LOWER, min_delta: 5 } };
  expect(decide(question, (subject, run) => (subject === 'a' ? 98 : 100) + run / 100).decision).toBe('reverted');
});

test('a slower machine does not turn a gain into a loss', () => {
  const found = decide({ noise: 'noisy' }, (subject) => (subject === 'a' ? 270 : 300));
  expect(found.decision).toBe('kept');
  expect(found.after).toBeCloseTo(90);
});

test.each(['exact', 'noisy'])(
  'with an %s metric, the next best takes over from a candidate that fails late',
  (noise) => {
    let runsOfA = 0;
    const values = (subject) =>
      ({ b: 80, c: 90, baseline: 100 })[subject] ?? (++runsOfA > (noise === 'exact' ? 1 : 4) ? null : 10);
    expect(decide({ noise, candidates: ['a', 'b', 'c'] }, values)).toMatchObject({ winner: 'b', decision: 'kept' });
    expect(decide({ noise, candidates: ['a', 'b'] }, () => null).decision).toBeUndefined();
  },
);
