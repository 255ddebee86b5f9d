import { isSlSpent, SL_LIMITS } from '../../../machines/supervisor/context.ts';
import { currentGate } from '../../../machines/supervisor/work.ts';

/** Sample outputs for every effect of a supervisor. */
export const effects = {
  checkPreflight: answers(() => [{}]),
  writeBrief: answers((_, choose) => choose([{ guidanceRef: 'brief' }], [{ guidanceRef: 'brief', wantsRecon: true }])),
  adoptFitness: answers(() => [{ medianRule: true }]),
  round: answers(roundOutcomes),
  diagnose: answers((_, choose) =>
    choose([{}], [{ givesUp: 'It cannot be done.' }, { tokens: SL_LIMITS.tokens }]).map((change) => ({
      guidanceRef: 'advice',
      givesUp: null,
      ruledOutRefs: [],
      ...change,
    })),
  ),
  selectChampion: answers(({ progress }) =>
    [null, 'merge them'].map((integrationRef) => ({ champion: progress.finalists[1], override: true, integrationRef })),
  ),
  runGate: answers(({ tree }) => [true, false].map((green) => ({ key: 'gate', tree, green, tally: null }))),
  runReproducers: answers(() => ['not-reproduced', 'open'].map(finding)),
  ruleOnFindings: answers(() => ['rebutted', 'upheld'].map((state) => ({ ...finding(state), guidanceRef: 'fix' }))),
  writeReport: answers(() => [{ reportRef: 'report' }]),
};

/** All that a guard, or a sample above, reads. */
export function serialize({ context }) {
  const { progress } = context;
  if (context.ending) return context.ending.status;
  return [
    isSlSpent(context),
    progress.step,
    progress.step === 'context' && progress.recon,
    progress.guidanceRef !== null,
    progress.isDiagnosed,
    progress.finalists.length,
    progress.selection?.wantsIntegration,
    progress.repairs,
    progress.champion?.tree,
    currentGate(progress)?.green,
    progress.refutation !== null,
    progress.findings.map(({ state }) => state),
  ];
}

/**
 * An answer takes no time and no tokens unless it says so. Paths multiply with every choice, so budgets, limits and
 * reconnaissance vary only in generation 0 with a repair cap of 1.
 */
function answers(samples) {
  return (input, { context: { place, limits, sl, progress } }) => {
    const isThorough = place.generation === 0 && limits.repairs === 1;
    const choose = (always, more) => (isThorough ? [...always, ...more] : always);
    return samples(input, choose, progress).map((sample) => ({ at: sl.now, tokens: 0, waitedMs: 0, ...sample }));
  };
}

function finding(state) {
  return { findings: [{ id: 'finding', reproduced: state !== 'not-reproduced', state }] };
}

function roundOutcomes({ kind }, choose, { repairs }) {
  const outcome = (statuses) => ({
    key: kind,
    kind,
    refusedBy: null,
    ranking: statuses.map((status, index) => ({
      unit: `0${index + 1}`,
      status,
      tally: null,
      candidate: `${kind}-${repairs}-${index}`,
    })),
    oversized: [],
  });
  const rankings = { recon: [['GREEN']], generate: [['GREEN'], ['GREEN', 'GREEN'], ['RED']] };
  const outcomes = (rankings[kind] ?? [['GREEN'], ['RED']]).map(outcome);
  const slow = outcomes.map((it) => ({ ...it, at: SL_LIMITS.ms }));
  return choose(outcomes, [...slow, { ...outcome([]), refusedBy: 'window' }]);
}
