import { mean } from 'simple-statistics';
import { gain, isImprovement, type Objective } from './metric.ts';
import { estimate, judge, LOOKS, type Pair } from './paired-test.ts';

/** The subject that stands for the source of the last checkpoint. */
export const BASELINE = 'baseline';

/** A metric is taken to be exact once this many runs of one source agree. */
export const AGREEING_RUNS = 3;
const SCREENING_RUNS = 2;

/** What earlier runs showed. `unknown` means that every number so far was given by the user. */
export const NOISES = ['unknown', 'exact', 'noisy'] as const;
export type Noise = (typeof NOISES)[number];

export interface Question {
  objective: Objective;
  best: number;
  noise: Noise;
  /** At least one. On a tie, the earlier wins. */
  candidates: readonly string[];
}

export interface SampleRequest {
  subject: string;
  /** A sample of an interleaved pair, whose two sides must be measured under like conditions. */
  paired: boolean;
}

export interface Comparison {
  winner: string;
  decision: 'kept' | 'reverted' | 'inconclusive';
  after: number;
  noise: Noise;
  pairs: Pair[];
  interval: [number, number] | null;
}

/** Yields the samples that it needs, and is given each value, or null for a candidate whose metric failed. */
type Sampling<Result> = Generator<SampleRequest, Result, number | null>;

/** The values of each candidate whose metric has never failed. */
type Field = Map<string, number[]>;

/**
 * Picks the best candidate and decides whether it beats the baseline, or gives `undefined` when every metric failed.
 * The same values lead to the same requests, so an interrupted comparison is replayed from its finished samples.
 */
export function* compare(question: Question): Sampling<Comparison | undefined> {
  const field: Field = new Map(question.candidates.map((subject) => [subject, []]));
  let isNoisy = question.noise === 'noisy';
  while (field.size > 0) {
    const comparison = isNoisy ? yield* compareNoisy(question, field) : yield* compareExact(question, field);
    if (comparison === 'noisy') isNoisy = true;
    else if (comparison) return comparison;
  }
  return undefined;
}

function* compareExact(question: Question, field: Field): Sampling<Comparison | 'noisy' | undefined> {
  const { objective, best } = question;
  yield* sampleUpTo(1, [...field.keys()], field);
  const [winner] = rank(objective, field, [...field.keys()]);
  if (winner === undefined) return undefined;
  const after = field.get(winner)?.[0] as number;
  const exact = { winner, after, noise: 'exact', interval: null } as const;
  if (!isImprovement(objective, best, after)) {
    // A loss is repeated until the metric is known to be exact, or noise could hide a gain.
    for (let runs = 2; runs <= AGREEING_RUNS && question.noise === 'unknown'; runs++) {
      yield* sampleUpTo(runs, [winner], field);
      if (!field.has(winner)) return undefined;
      if (field.get(winner)?.at(-1) !== after) return 'noisy';
    }
    return { ...exact, decision: 'reverted', pairs: [] };
  }
  // A rounded timing repeats too, for as long as the machine's load does. So the baseline must also repeat, now.
  const pairs: Pair[] = [];
  while (pairs.length < AGREEING_RUNS) {
    const pair = yield* samplePair(winner, pairs.length);
    if (!pair) {
      field.delete(winner);
      return undefined;
    }
    if (pair.baseline !== best || pair.candidate !== after) return 'noisy';
    pairs.push(pair);
  }
  return { ...exact, decision: 'kept', pairs };
}

/** Successive halving picks one candidate. Only fresh samples then count, since it may have won by luck. */
function* compareNoisy(question: Question, field: Field): Sampling<Comparison | undefined> {
  let finalists = [...field.keys()];
  for (let runs = SCREENING_RUNS; finalists.length > 1; runs += SCREENING_RUNS) {
    yield* sampleUpTo(runs, finalists, field);
    finalists = rank(question.objective, field, finalists).slice(0, Math.ceil(finalists.length / 2));
  }
  const [winner] = finalists;
  if (winner === undefined) return undefined;
  const comparison = yield* confirm(question, winner);
  if (!comparison) field.delete(winner);
  return comparison;
}

function* confirm({ objective, best }: Question, winner: string): Sampling<Comparison | undefined> {
  const pairs: Pair[] = [];
  let comparison: Comparison | undefined;
  for (const look of LOOKS) {
    while (pairs.length < look.pairs) {
      const pair = yield* samplePair(winner, pairs.length);
      if (!pair) return undefined;
      pairs.push(pair);
    }
    const effect = estimate(best, pairs, look.t);
    const decision = judge(objective, best, effect);
    comparison = { winner, decision: decision ?? 'inconclusive', noise: 'noisy', pairs, ...effect };
    if (decision) break;
  }
  return comparison;
}

/** The order alternates, so that going first or a steady drift favours neither side. */
function* samplePair(candidate: string, earlierPairs: number): Sampling<Pair | undefined> {
  const pair = { baseline: 0, candidate: 0 };
  for (const side of earlierPairs % 2 ? (['candidate', 'baseline'] as const) : (['baseline', 'candidate'] as const)) {
    const value = yield { subject: side === 'baseline' ? BASELINE : candidate, paired: true };
    if (value === null) return undefined;
    pair[side] = value;
  }
  return pair;
}

/** Takes turns, so that a slow minute of the machine falls on all alike. */
function* sampleUpTo(runs: number, subjects: readonly string[], field: Field): Sampling<void> {
  for (let run = 0; run < runs; run++) {
    for (const subject of run % 2 ? subjects.toReversed() : subjects) {
      const values = field.get(subject);
      if (values?.length !== run) continue;
      const value = yield { subject, paired: false };
      if (value === null) field.delete(subject);
      else values.push(value);
    }
  }
}

function rank(objective: Objective, field: Field, subjects: readonly string[]): string[] {
  const average = (subject: string): number => mean(field.get(subject) as number[]);
  return subjects
    .filter((subject) => field.has(subject))
    .sort((first, second) => gain(objective, average(first), average(second)));
}
