import { effect } from '../effects.ts';
import { roundMachine } from '../round/machine.ts';
import type { Place } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { type Finding, type GateResult, hasFinding, hasGreen, type Work } from './work.ts';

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
export type ReproducersInput = StepInput & { round: string; tree: string };
export type RulingInput = StepInput & { work: Work };
export type Rulings = Cost & { findings: Finding[]; guidanceRef: string };

export const provingEffects = {
  round: roundMachine,
  runGate: effect<GateInput, GateResult & { at: number }>(),
  runReproducers: effect<ReproducersInput, { findings: Finding[]; at: number }>(),
  ruleOnFindings: effect<RulingInput, Rulings>(),
};

export const provingGuards = <Context>(workOf: (context: Context) => Work, capOf: (context: Context) => number) => ({
  isOverBudget: (_: unknown, outcome: RoundOutcome) => outcome.refusedBy !== null,
  hasGreenReview: (_: unknown, outcome: RoundOutcome) => hasGreen(outcome),
  hasOpenFinding: ({ context }: { context: Context }) => hasFinding(workOf(context), 'open'),
  isGateGreen: ({ context }: { context: Context }) => workOf(context).gate?.green === true,
  isUnderRepairCap: ({ context }: { context: Context }) => workOf(context).repairs < capOf(context),
});
