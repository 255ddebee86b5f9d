import { randomFor } from './random.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const GATE = 'run-gate';

/** All that a seed decides. The chances hold for every call of the campaign, whatever came before. */
export function worldOf(seed) {
  const random = randomFor(seed, 'world');
  const { between, chance, pick } = random;
  return {
    seed,
    phases: times(between(1, 3), (index) => phaseOf(`p${index + 1}`, random)),
    gate: {
      counts: chance(0.5),
      ms: between(1, 60) * SECOND,
      ...pick([{}, {}, { redAtRun: between(1, 14) }, { redRate: between(1, 15) / 100 }]),
    },
    coders: {
      ...mix(random, 'right', pick([0.03, 0.1, 0.3, 0.6, 0.9]), [
        'wrong',
        'partly right',
        'breaking',
        'lazy',
        'crashing',
        'slow',
        'junk',
      ]),
      ...(chance(0.15) && { unsteady: 0.05 }),
    },
    /** With few styles, units often write the same tree. */
    styles: pick([1, 3, 1000]),
    reviewers: mix(random, 'careful', pick([0.6, 0.9, 1]), ['crashing', 'slow', 'junk', 'miscited']),
    noticeRate: pick([0.1, 0.5, 1]),
    mostWordings: pick([1, 1, 5]),
    reproducers: mix(random, 'sound', pick([0.5, 0.8, 1]), ['missing', 'cannot run', 'exits 0', 'unsteady']),
    bogusRate: pick([0, 0.1, 0.4]),
    bogusReproducers: ['missing', 'cannot run', 'exits 0', 'unsteady', 'unsatisfiable'].filter(() => chance(0.5)),
    judges: { smallest: pick([0.1, 1]), knowing: pick([0, 1, 3]), junk: pick([0, 0.2, 1]) },
    overloads: times(pick([0, 0, 1, 3]), () => {
      const from = between(0, 60 * MINUTE);
      return { from, to: from + pick([12 * SECOND, 2 * MINUTE, 30 * MINUTE]) };
    }),
  };
}

/** The plan as a user would write it, with no limits. */
export const planOf = ({ phases }) => ({
  name: 'simulated',
  mission: 'Make every test pass.',
  gate: GATE,
  phases: phases.map(({ id, fitness, lineages }, index) => ({
    id,
    objective: `Implement ${id}.`,
    needs: index > 0 ? [phases[index - 1].id] : [],
    owns: ['src/**'],
    fitness,
    lineages: lineages.map((lineage) => ({ id: lineage, brief: `Take approach ${lineage}.` })),
  })),
});

/** A stage is a phase's id, or `final`. These are the phases whose tests have to pass in it. */
export function phasesThrough({ phases }, stage) {
  return stage === 'final' ? phases : phases.slice(0, phases.findIndex(({ id }) => id === stage) + 1);
}

/** The phases whose code is written and reviewed in a stage. */
export const phasesOpenIn = ({ phases }, stage) => phases.filter(({ id }) => stage === 'final' || id === stage);

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const phaseOf = (id, { between, chance, pick }) => ({
  id,
  fitness: `run-tests ${id}`,
  lineages: ['a', 'b'].slice(0, between(1, 2)),
  tests: between(2, 6),
  counts: chance(0.6),
  ms: between(1, 20) * SECOND,
  /** No test shows these. `rate` is how often a first draft has one, and `fixRate` how often a good repair removes it. */
  defects: times(pick([0, 1, 2, 3]), (index) => ({
    id: `${id}-${index + 1}`,
    phase: id,
    rate: pick([0.3, 0.7, 1]),
    fixRate: pick([0, 0.3, 0.7, 1, 1, 1]),
  })),
});

/** Chances that give `good` its share, and split the rest among some of the faults. */
function mix({ between, chance, pick }, good, share, faults) {
  const present = faults.filter(() => chance(0.5));
  const weights = (present.length > 0 ? present : [pick(faults)]).map((fault) => [fault, between(1, 5)]);
  const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
  const shares = weights.map(([fault, weight]) => [fault, Number((((1 - share) * weight) / total).toFixed(3))]);
  return { [good]: share, ...Object.fromEntries(shares) };
}
