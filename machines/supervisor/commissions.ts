import type { RoundKind } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { type Cost, codeTaskOf, errandOf, type SupervisorContext, specOf, type TaskOrder } from './context.ts';
import type { Progress } from './progress.ts';
import { type SquadErrand, supervisorSetup } from './setup.ts';
import { afterCodeRound, afterGate, finalistsOf, type GateResult } from './work.ts';

/** Where every early ending goes: the SL reports where it stands. */
const REPORT = '#supervisor.report.writing';

type Done<Output> = { context: SupervisorContext; event: { output: Output } };
type Change<Output> = (output: Output, progress: Progress) => Partial<Progress>;
type TaskOf = (progress: Progress) => TaskOrder;

export const squadErrand =
  (name: string) =>
  ({ context }: { context: SupervisorContext }): SquadErrand => ({
    ...errandOf(context, name),
    progress: context.progress,
  });

export const championTree = (progress: Progress): string => progress.champion?.tree ?? '';

export const blockedBecause = (reason: string) =>
  ({ target: REPORT, actions: { type: 'block', params: reason } }) as const;

/** The action that takes in a finished effect. */
export const record = <Output extends Pick<Cost, 'at'>>(change: Change<Output>) =>
  ({
    type: 'record',
    params: ({ context, event }: Done<Output>) => ({
      cost: event.output,
      change: change(event.output, context.progress),
    }),
  }) as const;

const recordRound = (change: Change<RoundOutcome>) =>
  ({
    type: 'recordRound',
    params: ({ context, event }: Done<RoundOutcome>) => ({
      outcome: event.output,
      change: change(event.output, context.progress),
    }),
  }) as const;

const outcomeOf = ({ event }: Done<RoundOutcome>): RoundOutcome => event.output;

// The next three are part of every state that starts a round, so no round escapes the SL's limit or the budget.
const handOverFirst = { guard: 'isSlSpent', target: REPORT, actions: 'handOver' } as const;

const cutByBudget = {
  guard: { type: 'isOverBudget', params: outcomeOf },
  target: REPORT,
  actions: { type: 'cut', params: (done: Done<RoundOutcome>) => outcomeOf(done).refusedBy },
} as const;

const round = (kind: RoundKind, task: TaskOf) =>
  ({
    id: 'round',
    src: 'round',
    input: ({ context }: { context: SupervisorContext }) =>
      specOf(errandOf(context, kind), kind, task(context.progress), context.limits.clock, context.progress.medianRule),
  }) as const;

/** A round that the squad goes on from, whatever it gives. */
export const fleetRound = (kind: RoundKind, task: TaskOf, target: string, change: Change<RoundOutcome>) =>
  supervisorSetup.createStateConfig({
    always: handOverFirst,
    invoke: { ...round(kind, task), onDone: [cutByBudget, { target, actions: recordRound(change) }] },
  });

/** A round with no green review proves nothing, so it is repeated under the repair cap. */
export const reviewRound = (kind: RoundKind, task: TaskOf, targets: { reviewed: string; again: string }) =>
  supervisorSetup.createStateConfig({
    always: handOverFirst,
    invoke: {
      ...round(kind, task),
      onDone: [
        cutByBudget,
        {
          guard: { type: 'hasGreenReview', params: outcomeOf },
          target: targets.reviewed,
          actions: recordRound(() => ({})),
        },
        {
          guard: 'isUnderRepairCap',
          target: targets.again,
          actions: [recordRound(() => ({})), 'chargeRepeatedReview'],
        },
        {
          target: REPORT,
          actions: [
            recordRound(() => ({})),
            { type: 'block', params: `No unit gave a usable review in the ${kind} round.` },
          ],
        },
      ],
    },
  });

/** Generation or repair. Once there is a champion, a candidate has to pass the whole gate to replace it. */
export const codeRound = (kind: 'generate' | 'repair', target: string) =>
  fleetRound(
    kind,
    (progress) =>
      codeTaskOf(progress, { guidanceRef: progress.guidanceRef, gated: progress.champion !== null, rivals: [] }),
    target,
    (outcome, progress) => ({
      ...afterCodeRound(progress, outcome),
      finalists: finalistsOf(outcome),
      isDiagnosed: false,
    }),
  );

type Diagnosis = Cost & { guidanceRef: string; givesUp: string | null; ruledOutRefs: string[] };

const recordDiagnosis = record<Diagnosis>(({ guidanceRef, ruledOutRefs }, progress) => ({
  guidanceRef,
  isDiagnosed: true,
  ruledOutRefs: [...progress.ruledOutRefs, ...ruledOutRefs],
}));

/** The SL classifies a failure and briefs its repair, or declares the squad blocked. */
export const diagnosis = supervisorSetup.createStateConfig({
  always: { guard: 'isDiagnosed', target: 'repairing' },
  invoke: {
    id: 'diagnose',
    src: 'diagnose',
    input: squadErrand('diagnosis'),
    onDone: [
      {
        guard: { type: 'givesUp', params: ({ event }) => event.output.givesUp },
        target: REPORT,
        actions: [recordDiagnosis, { type: 'block', params: ({ event }) => `The SL gave up: ${event.output.givesUp}` }],
      },
      { target: 'repairing', actions: recordDiagnosis },
    ],
  },
});

export const localGate = (target: string) =>
  supervisorSetup.createStateConfig({
    invoke: {
      id: 'gate',
      src: 'runGate',
      input: ({ context }) => ({
        ...errandOf(context, 'gate'),
        tree: championTree(context.progress),
        purpose: 'local',
      }),
      onDone: { target, actions: record<GateResult & { at: number }>(({ at: _, ...gate }) => afterGate(gate)) },
    },
  });
