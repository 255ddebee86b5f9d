import { call } from '../../support/law.js';

const KINDS = ['banked', 'ruledOut'];

/**
 * A run that settles is graded once against its arm's frontier, on evidence that resolves, and mints at most one
 * successor. The frontier is written before the queue.
 */
export function* settlement(input) {
  const { arm, objective, run } = input;
  const stored = { ...((yield* call('loadFrontier', { arm })) ?? blankFrontier(arm)), objective };
  const cited = [stored, stored.lapsed, run].flatMap(claimsOf).map(({ reference }) => reference);
  const references = [...new Set([...cited, stored.best?.state, run.state].filter(Boolean))];
  const real = yield* call('resolveReferences', { arm, references });
  const resolves = (reference) => real.includes(reference);

  const frontier = settled(rechecked(stored, resolves), input, resolves);
  const { grade, decision, successor, reason } = frontier.runs.find(({ id }) => id === run.id);
  yield* call('saveFrontier', frontier);
  if (successor) yield* call('enqueueSuccessors', frontier);

  const unresolved = claimsOf(run).filter(({ reference }) => !resolves(reference));
  const unearned = newClaims(frontier, run, resolves).banked;
  const remarks = [
    ...unresolved.map(({ text, reference }) => `Refused "${text}": "${reference}" does not resolve.`),
    ...unearned.map(({ text }) => `"${text}" is no better than an earlier result.`),
    ...claimsOf(frontier.lapsed).map(
      ({ text, reference }) => `Set aside "${text}": "${reference}" no longer resolves.`,
    ),
  ];
  const refused = [
    ...unresolved.map((claim) => ({ ...claim, cause: 'unresolved' })),
    ...unearned.map((claim) => ({ ...claim, cause: 'no-advance' })),
  ];
  return { arm, grade, decision, successor, reason: [reason, ...remarks].join(' '), refused };
}

export const blankFrontier = (arm) => ({
  version: 1,
  arm,
  banked: [],
  ruledOut: [],
  lapsed: { banked: [], ruledOut: [] },
  generation: 0,
  unmovedStreak: 0,
  snapshot: null,
  best: null,
  runs: [],
});

const claimsOf = ({ banked, ruledOut }) => [...banked, ...ruledOut];

/** A stored claim counts exactly while its reference resolves. */
function rechecked(stored, resolves) {
  const frontier = { ...stored, banked: [], ruledOut: [], lapsed: { banked: [], ruledOut: [] } };
  for (const kind of KINDS) {
    for (const claim of [...stored[kind], ...stored.lapsed[kind]])
      (resolves(claim.reference) ? frontier : frontier.lapsed)[kind].push(claim);
  }
  return frontier;
}

/** A run that was graded keeps its grade. Only the newest can be decided again, and only if it stopped the arm. */
function settled(frontier, input, resolves) {
  const earlier = frontier.runs.find(({ id }) => id === input.run.id);
  if (!earlier) return decided(graded(frontier, input.run, resolves), input, resolves);
  if (earlier !== frontier.runs.at(-1) || ['closed', 'minted', 'deferred'].includes(earlier.decision)) return frontier;
  const unmovedStreak = input.unpause && earlier.decision === 'paused' ? 0 : frontier.unmovedStreak;
  return decided(
    { ...frontier, unmovedStreak, runs: frontier.runs.slice(0, -1), grade: earlier.grade },
    input,
    resolves,
  );
}

/** Closed, advanced, ruled-out or unmoved. Only the first two bank a result and reset the streak. */
function graded(frontier, run, resolves) {
  const claims = newClaims(frontier, run, resolves);
  const isHigher = isAbove(run.standing, frontier.snapshot);
  const isMeasured = run.standing || frontier.snapshot;
  const grade = firstThatApplies({
    closed: run.closed,
    advanced: isMeasured ? isHigher && resolves(run.state) : claims.banked.length > 0,
    'ruled-out': claims.ruledOut.length > 0,
    unmoved: true,
  });
  const next = {
    ...frontier,
    grade,
    ruledOut: [...frontier.ruledOut, ...claims.ruledOut],
    generation: Math.max(frontier.generation, run.generation),
    best: bestOf(frontier, run, resolves),
  };
  if (grade === 'closed' || grade === 'advanced') {
    const snapshot = isHigher ? run.standing : frontier.snapshot;
    return { ...next, banked: [...frontier.banked, ...claims.banked], snapshot, unmovedStreak: 0 };
  }
  const isSuccessorThatRan = run.generation !== 0 && resolves(run.state);
  return isSuccessorThatRan ? { ...next, unmovedStreak: frontier.unmovedStreak + 1 } : next;
}

/** Exactly one successor, unless the arm is closed, beaten, paused, without a state or out of generations. */
function decided({ grade, ...frontier }, { run, wanted, generations }, resolves) {
  const { generation, unmovedStreak } = frontier;
  const decision = firstThatApplies({
    closed: grade === 'closed',
    retired: !wanted,
    paused: unmovedStreak >= 3,
    deferred: !resolves(run.state),
    exhausted: generation >= generations - 1,
    minted: true,
  });
  const reason = {
    closed: 'The objective is closed.',
    retired: 'Another approach has won, so this one stops.',
    paused: `${unmovedStreak} successors in a row moved nothing, so no more run until unpaused.`,
    deferred: `It left nothing to build on, so generation ${generation} has to run again.`,
    exhausted: `Generation ${generation} was the last that the "generations" limit allows.`,
    minted: `Generation ${generation + 1} continues from the best work so far.`,
  }[decision];
  const successor =
    decision === 'minted'
      ? { generation: generation + 1, parent: run.id, state: bestOf(frontier, run, resolves).state }
      : null;
  const record = { id: run.id, generation: run.generation, grade, decision, successor, reason };
  return { ...frontier, generation: successor ? generation + 1 : generation, runs: [...frontier.runs, record] };
}

const firstThatApplies = (table) => Object.keys(table).find((name) => table[name]);

/** A result is new by its artifact, and a dead end by its words. Each must resolve, and counts once. */
function newClaims(frontier, run, resolves) {
  const newBy = (field, kind) =>
    run[kind]
      .filter((claim, index) => index === run[kind].findIndex((it) => JSON.stringify(it) === JSON.stringify(claim)))
      .filter((claim) => resolves(claim.reference) && frontier[kind].every((known) => known[field] !== claim[field]));
  return { banked: newBy('reference', 'banked'), ruledOut: newBy('text', 'ruledOut') };
}

/** The best state that resolves, and the newer of two equal ones. */
function bestOf({ best }, { state, standing }, resolves) {
  if (!resolves(state)) return best;
  return resolves(best?.state) && isAbove(best.standing, standing) ? best : { state, standing };
}

/** Any standing is above none. Then tests passed decide, then the metric, then the step. */
function isAbove(one, other) {
  const [a, b] = [one, other].map((it) => (it ? [1, it.passed, it.metric ?? -Infinity, it.step] : [0, 0, 0, 0]));
  const place = a.findIndex((value, index) => value !== b[index]);
  return a[place] > b[place];
}
