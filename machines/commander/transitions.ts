import { isDismissedForGood, isProven, withFindings } from '../proving/findings.ts';
import { type Stock, stocksIn, withFindingsOfOthers } from '../proving/stand-ins.ts';
import { provingStatesOf } from '../proving/states.ts';
import type { RoundOutcome } from '../round/spec.ts';
import {
  type Barrier,
  barrierInput,
  barrierOf,
  type CommanderContext,
  type Head,
  type PhaseFacts,
  planOf,
  type Wait,
  waitForBudget,
} from './context.ts';
import type { PhaseInput } from './protocol.ts';
import { firstWave } from './wave.ts';

export type Done<Output> = { context: CommanderContext; event: { output: Output } };

export const phaseInput = ({ context }: { context: CommanderContext }): PhaseInput => ({
  planRef: context.plan?.ref ?? context.planRef ?? '',
  head: context.head,
  index: context.phaseIndex,
  dismissed: context.dismissed,
  proven: context.proven,
});

export const afterCheckpoint = ({ dismissed = [], proven = [], barrier }: CommanderContext, head: Head) => ({
  head,
  dismissed: withFindings(dismissed, barrier.work.findings.filter(isDismissedForGood)),
  proven: withFindings(proven, barrier.work.findings.filter(isProven)),
});

/** The action that takes in a finished effect. */
export const recordBarrier = <Output>(change: (output: Output, barrier: Barrier) => Partial<Barrier>) =>
  ({
    type: 'recordBarrier',
    params: ({ context, event }: Done<Output>) => change(event.output, context.barrier),
  }) as const;

/** The transition that hands the campaign back to the user. */
export const waitFor = <Args extends { context: CommanderContext }>(wait: (args: Args) => Wait) =>
  ({ target: '#commander.waiting', actions: { type: 'wait', params: wait } }) as const;

/** The commander's own work, and then that of every squad that had a finalist. */
function stocksOf({ work, wave }: Barrier): Stock[] {
  const others = withFindings(wave.proven, work.findings);
  const squads = wave.finalists.flatMap((finalist) =>
    stocksIn(withFindingsOfOthers(finalist, others), finalist.lineage),
  );
  return [...stocksIn(work), ...squads];
}

/** The proving states, for the part of the barrier that a spent budget is resumed at. */
export const sharedStates = (resumeAt: Wait['resumeAt']) =>
  provingStatesOf({
    workOf: ({ barrier }: CommanderContext) => barrier.work,
    inputOf: barrierInput,
    rulesOf: (context) => ({ clock: planOf(context).limits.clock, medianRule: context.barrier.phase.medianRule }),
    stocksOf: ({ barrier }) => stocksOf(barrier),
    beforeRound: [],
    overBudget: waitFor(({ event }: Done<RoundOutcome>) => waitForBudget(event.output.refusedBy, resumeAt)),
  });

export const barrierWithWave = (phase: PhaseFacts): Barrier => ({
  ...barrierOf(phase),
  wave: firstWave(phase.lineages),
});
