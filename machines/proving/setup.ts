import { effect } from '../effects.ts';
import { roundMachine } from '../round/machine.ts';
import type { Place } from '../round/result.ts';
import type { RoundOutcome, RoundSpec } from '../round/spec.ts';
import { needsNoRepair } from './dismissals.ts';
import { type Finding, type FindingOutcome, isUnsettled } from './findings.ts';
import type { StandIn, Stock } from './stand-ins.ts';
import { type GateResult, hasFinding, hasGreen, isSound, mayForgoRepair, type Work } from './work.ts';

/** Names the evidence folder and the contract of one effect. */
export interface StepInput {
  key: string;
  contractRef: string;
  place: Place;
}

/** What a decision cost the SL or the CMDR that made it. */
export interface Cost {
  at: number;
  tokens: number;
  waitedMs: number;
}

/** What a machine's `record` action takes in. */
export interface Recorded<Held> {
  output: RoundOutcome | Pick<Cost, 'at'>;
  change: Partial<Held>;
}

export type GateInput = StepInput & { tree: string; purpose: 'local' | 'phase' | 'final' };
export type ReproducersInput = StepInput & { round: string; tree: string; known?: Finding[] };
export type RulingInput = StepInput & { work: Work };
export type ReconsiderInput = RulingInput & Pick<RoundSpec, 'clock' | 'medianRule'> & { stocks: Stock[] };
export type Reconsidered = { standIn: StandIn | null; at: number };
export type WithdrawalInput = { keys: string[] };
export type Rulings = Cost & { findings: Finding[]; guidanceRef: string };

export type Settlement = {
  type: 'finding.settled';
  place: Place;
  finding: string;
  outcome: FindingOutcome;
  /** The user rebutted it, and `reason` is in their words, if they gave any. */
  by?: 'user';
  reason: string;
};

/** The events for the findings that a repair, or the lack of one, has just settled. A judge announces its own rulings. */
export function settlementsOf(before: Work, after: Work, place: Place): Settlement[] {
  const wasUnsettled = ({ id }: Finding): boolean => before.findings.some((old) => old.id === id && isUnsettled(old));
  return after.findings.filter(wasUnsettled).flatMap(({ id: finding, state: outcome, reproduced, tries }) => {
    if (outcome !== 'repaired' && outcome !== 'set-aside') return [];
    const reason =
      outcome === 'repaired'
        ? `${after.champion?.round} gave a candidate ${reproduced ? 'on which its reproducer exits 0' : 'that a judge found to fix it'}.`
        : `${tries === 1 ? 'One repair round' : `${tries} repair rounds`} could not fix it and keep the tests green. If it is real, it is still there.`;
    return { type: 'finding.settled', place, finding, outcome, reason } as const;
  });
}

export const provingEffects = {
  round: roundMachine,
  runGate: effect<GateInput, GateResult & { at: number }>(),
  runReproducers: effect<ReproducersInput, { findings: Finding[]; at: number }>(),
  ruleOnFindings: effect<RulingInput, Rulings>(),
  reconsiderTrees: effect<ReconsiderInput, Reconsidered>(),
  withdrawWork: effect<WithdrawalInput, { at: number }>(),
};

export const provingGuards = <Context>(workOf: (context: Context) => Work, capOf: (context: Context) => number) => ({
  isOverBudget: (_: unknown, outcome: RoundOutcome) => outcome.refusedBy !== null,
  /** Red work may have a stand-in, and findings that were tried can be set aside. */
  mayDoWithoutCalls: ({ context }: { context: Context }, outcome: RoundOutcome) =>
    outcome.refusedBy === 'calls' && (!isSound(workOf(context)) || mayForgoRepair(workOf(context))),
  hasStandIn: (_: unknown, { standIn }: Reconsidered) => standIn !== null,
  hasGreenReview: (_: unknown, outcome: RoundOutcome) => hasGreen(outcome),
  hasOpenFinding: ({ context }: { context: Context }) => hasFinding(workOf(context), 'open'),
  hasNothingToRule: ({ context }: { context: Context }) => !hasFinding(workOf(context), 'open'),
  needsNoRepair: ({ context }: { context: Context }) => needsNoRepair(workOf(context)),
  hasOnlyMergedFindings: ({ context }: { context: Context }) =>
    hasFinding(workOf(context), 'merged') && !workOf(context).findings.some(isUnsettled),
  isGateGreen: ({ context }: { context: Context }) => workOf(context).gate?.green === true,
  isUnderRepairCap: ({ context }: { context: Context }) => workOf(context).repairs < capOf(context),
});
