import { assign, enqueueActions, setup } from 'xstate';
import { effect } from '../effects.ts';
import type { CampaignEvent } from '../events.ts';
import { roundMachine } from '../round/machine.ts';
import type { RoundOutcome, SpentBudget } from '../round/spec.ts';
import {
  advance,
  advanceByRound,
  type Cost,
  type Errand,
  isSlSpent,
  type SupervisorContext,
  type SupervisorInput,
} from './context.ts';
import { type Ending, missingProof, type Progress, type SquadOutcome } from './progress.ts';
import { longestSquadMs, mostRounds } from './schedule.ts';
import type { Step } from './steps.ts';
import { type Candidate, currentGate, type Finding, type GateResult, hasFinding, hasGreen, type Work } from './work.ts';

export type SquadErrand = Errand & { progress: Progress };
export type GateErrand = Errand & { tree: string; purpose: 'local' | 'phase' | 'final' };
export type ReviewErrand = Errand & { round: string; tree: string };
export type RulingErrand = Errand & { work: Work };
export type ReportErrand = SquadErrand & { ending: Ending | null; worstCaseMs: number | null };

export interface Selection {
  champion: Candidate;
  override: boolean;
  /** Instructions for an integration round, when the SL wants one. */
  integrationRef: string | null;
}

/** What a supervisor and the commander both use to prove a champion. */
export const provingEffects = {
  round: roundMachine,
  runGate: effect<GateErrand, GateResult & { at: number }>(),
  runReproducers: effect<ReviewErrand, { findings: Finding[]; at: number }>(),
  ruleOnFindings: effect<RulingErrand, Cost & { findings: Finding[]; guidanceRef: string }>(),
};

export const supervisorSetup = setup({
  types: {
    emitted: {} as CampaignEvent,
    context: {} as SupervisorContext,
    input: {} as SupervisorInput,
    output: {} as SquadOutcome,
  },
  // No effect here can write code or commit: an SL only reads, commissions and reports.
  actors: {
    ...provingEffects,
    checkPreflight: effect<Errand, Cost>(),
    writeBrief: effect<SquadErrand, Cost & { guidanceRef: string; wantsRecon: boolean }>(),
    adoptFitness: effect<Errand, { medianRule: boolean; at: number }>(),
    diagnose: effect<SquadErrand, Cost & { guidanceRef: string; givesUp: string | null; ruledOutRefs: string[] }>(),
    selectChampion: effect<SquadErrand, Cost & Selection>(),
    writeReport: effect<ReportErrand, { reportRef: string; at: number }>(),
  },
  guards: {
    stoodAt: ({ context }, step: Step) => context.progress.step === step,
    isSlSpent: ({ context }) => isSlSpent(context),
    isOverBudget: (_, outcome: RoundOutcome) => outcome.refusedBy !== null,
    hasGreenReview: (_, outcome: RoundOutcome) => hasGreen(outcome),
    wantsRecon: ({ context }) => context.progress.recon === 'wanted',
    hasBrief: ({ context }) => context.progress.guidanceRef !== null,
    hasGreenCandidate: ({ context }) => context.progress.finalists.length > 0,
    hasOneFinalist: ({ context }) => context.progress.finalists.length === 1,
    wantsIntegration: ({ context }) => context.progress.selection?.wantsIntegration === true,
    isUnderRepairCap: ({ context }) => context.progress.repairs < context.limits.repairs,
    isDiagnosed: ({ context }) => context.progress.isDiagnosed,
    givesUp: (_, reason: string | null) => reason !== null,
    isUngated: ({ context }) => currentGate(context.progress) === null,
    isGateGreen: ({ context }) => currentGate(context.progress)?.green === true,
    isUnrefuted: ({ context }) => context.progress.refutation === null,
    hasOpenFinding: ({ context }) => hasFinding(context.progress, 'open'),
    hasNoUpheldFinding: ({ context }) => !hasFinding(context.progress, 'upheld'),
  },
  actions: {
    enterStep: enqueueActions(({ context, enqueue }, step: Step) => {
      enqueue.assign({ progress: { ...context.progress, step } });
      enqueue.emit({ type: 'squad.step', place: context.place, step });
    }),
    record: assign(({ context }, { cost, change }: { cost: Pick<Cost, 'at'>; change: Partial<Progress> }) =>
      advance(context, cost, change),
    ),
    recordRound: assign(({ context }, { outcome, change }: { outcome: RoundOutcome; change: Partial<Progress> }) =>
      advanceByRound(context, outcome, change),
    ),
    computeWorstCase: assign({
      worstCaseMs: ({ context: { limits } }) => longestSquadMs(limits, mostRounds(limits.repairs)),
    }),
    acceptOnlyFinalist: assign({
      progress: ({ context }) => ({
        ...context.progress,
        selection: { compared: false, override: false, wantsIntegration: false },
      }),
    }),
    chargeRepeatedReview: assign({
      progress: ({ context: { progress } }) => ({ ...progress, repairs: progress.repairs + 1 }),
    }),
    handOver: assign({
      ending: { status: 'handed-over', reason: 'The SL reached 250k tokens or 40 minutes.', cutBy: null },
    }),
    cut: assign({
      ending: (_, cutBy: SpentBudget | null): Ending => ({
        status: 'cut',
        reason: `The ${cutBy} budget is spent.`,
        cutBy,
      }),
    }),
    block: assign({ ending: (_, reason: string): Ending => ({ status: 'blocked', reason, cutBy: null }) }),
    conclude: assign({
      ending: ({ context }): Ending => {
        const missing = missingProof(context.progress);
        return missing.length === 0
          ? { status: 'complete', reason: 'Refuted, and green at its local gate.', cutBy: null }
          : { status: 'blocked', reason: `It lacks ${missing.join(' and ')}.`, cutBy: null };
      },
    }),
  },
});
