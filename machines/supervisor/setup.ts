import { assign, enqueueActions, setup } from 'xstate';
import { effect } from '../effects.ts';
import type { Dismissal } from '../proving/dismissals.ts';
import { withUnsettledSetAside } from '../proving/findings.ts';
import {
  type Cost,
  provingEffects,
  provingGuards,
  type Recorded,
  type Settlement,
  type StepInput,
  settlementsOf,
} from '../proving/setup.ts';
import { type Candidate, hasFinding, isBeyondRepair } from '../proving/work.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { advance, isSlSpent, type SupervisorContext, type SupervisorInput } from './context.ts';
import { progressWithout } from './dismissals.ts';
import { type Ending, missingProof, type Progress, rivalsOf, type SquadOutcome, withRunnerUp } from './progress.ts';
import { longestSquadMs, mostRounds } from './schedule.ts';
import type { Step, StepEvent } from './steps.ts';

export type SquadInput = StepInput & { progress: Progress };
export type ReportInput = SquadInput & { ending: Ending | null; worstCaseMs: number | null };
export type Brief = Cost & { guidanceRef: string; wantsRecon: boolean };
export type Diagnosis = Cost & { guidanceRef: string; givesUp: string | null; ruledOutRefs: string[] };

export interface Selection {
  champion: Candidate;
  /** The finalists, as the reviewers ranked them. */
  ranked: Candidate[];
  override: boolean;
  /** Instructions for an integration round, when the SL wants one. */
  integrationRef: string | null;
}

export const supervisorSetup = setup({
  types: {
    emitted: {} as StepEvent | Settlement,
    context: {} as SupervisorContext,
    events: {} as Dismissal,
    input: {} as SupervisorInput,
    output: {} as SquadOutcome,
  },
  // No effect here can write code or commit: an SL only reads, commissions and reports.
  actors: {
    ...provingEffects,
    checkPreflight: effect<StepInput, Cost>(),
    writeBrief: effect<SquadInput, Brief>(),
    adoptFitness: effect<StepInput, { medianRule: boolean; at: number }>(),
    diagnose: effect<SquadInput, Diagnosis>(),
    selectChampion: effect<SquadInput, Cost & Selection>(),
    writeReport: effect<ReportInput, { reportRef: string; at: number }>(),
  },
  guards: provingGuards<SupervisorContext>(
    ({ progress }) => progress,
    ({ limits }) => limits.repairs,
  ),
}).extend({
  guards: {
    stoodAt: ({ context }, step: Step) => context.progress.step === step,
    isSlSpent: ({ context }) => isSlSpent(context),
    wantsRecon: ({ context }) => context.progress.recon === 'wanted',
    hasBrief: ({ context }) => context.progress.guidanceRef !== null,
    hasGreenCandidate: ({ context }) => context.progress.finalists.length > 0,
    hasOneFinalist: ({ context }) => context.progress.finalists.length === 1,
    wantsIntegration: ({ context }) => context.progress.selection?.wantsIntegration === true,
    isDiagnosed: ({ context }) => context.progress.isDiagnosed,
    givesUp: (_, reason: string | null) => reason !== null,
    isUngated: ({ context }) => context.progress.gate === null,
    isBeyondRepair: ({ context: { progress, limits, isLastGeneration } }) =>
      isBeyondRepair(progress, isLastGeneration === true && progress.repairs >= limits.repairs),
    isStalled: ({ context }) => Boolean(context.progress.idleRounds),
    hasRunnerUp: ({ context }) => rivalsOf(context.progress).length > 0,
    isProven: ({ context }) => missingProof(context.progress).length === 0,
    isUnrefuted: ({ context }) => context.progress.refutation === null,
    hasNoUpheldFinding: ({ context }) => !hasFinding(context.progress, 'upheld'),
  },
  actions: {
    enterStep: enqueueActions(({ context, enqueue }, step: Step) => {
      enqueue.assign({ progress: { ...context.progress, step } });
      enqueue.emit({ type: 'squad.step', place: context.place, step });
    }),
    record: enqueueActions(({ context, enqueue }, recorded: Recorded<Progress>) => {
      const after = advance(context, recorded);
      for (const settlement of settlementsOf(context.progress, after.progress, context.place)) enqueue.emit(settlement);
      enqueue.assign(after);
    }),
    computeWorstCase: assign({
      worstCaseMs: ({ context: { limits } }) => longestSquadMs(limits, mostRounds(limits.repairs)),
    }),
    acceptOnlyFinalist: assign({
      progress: ({ context }) => ({
        ...context.progress,
        selection: { compared: false, override: false, wantsIntegration: false },
      }),
    }),
    crownRunnerUp: assign({ progress: ({ context }) => withRunnerUp(context.progress) }),
    setFindingsAside: enqueueActions(({ context: { progress, place }, enqueue }) => {
      const after = withUnsettledSetAside(progress);
      for (const settlement of settlementsOf(progress, after, place)) enqueue.emit(settlement);
      enqueue.assign({ progress: after });
    }),
    dismissFindings: assign({ progress: ({ context, event }) => progressWithout(context.progress, event.findings) }),
    handOver: assign({
      ending: { status: 'handed-over', reason: 'The SL reached 250k tokens or 40 minutes.', cutBy: null },
    }),
    cut: assign({
      ending: (_, { refusedBy: cutBy }: RoundOutcome): Ending => ({
        status: 'cut',
        reason: `The ${cutBy} budget is spent.`,
        cutBy,
      }),
    }),
    block: assign({ ending: (_, reason: string): Ending => ({ status: 'blocked', reason, cutBy: null }) }),
    unblock: assign({ ending: null }),
    complete: assign({ ending: { status: 'complete', reason: 'Refuted, and green at its local gate.', cutBy: null } }),
  },
});
