import { afterCodeRound } from '../proving/code-rounds.ts';
import type { Reconsidered } from '../proving/setup.ts';
import { type StandIn, stocksIn } from '../proving/stand-ins.ts';
import { OUT_OF_CALLS, outputOf, provingStatesOf, WITHDRAW_REPAIR } from '../proving/states.ts';
import { codeTaskOf } from '../proving/task.ts';
import type { RoundKind } from '../round/result.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { type SupervisorContext, stepInputOf } from './context.ts';
import { type Progress, withStandIn } from './progress.ts';
import { type Diagnosis, type SquadInput, supervisorSetup } from './setup.ts';

/** Where every early ending goes: the SL reports where it stands. */
const REPORT = '#supervisor.report.writing';

export const squadInput =
  (name: string) =>
  ({ context }: { context: SupervisorContext }): SquadInput => ({
    ...stepInputOf(context, name),
    progress: context.progress,
  });

export const blockedBecause = (reason: string) =>
  ({ target: REPORT, actions: { type: 'block', params: reason } }) as const;

export const unreviewed = (kind: RoundKind) => blockedBecause(`No unit gave a usable review in the ${kind} round.`);

const cut = { type: 'cut', params: outputOf<RoundOutcome> } as const;

export const { record, round, review, gate, refutation, reconsidering, withdrawing } = provingStatesOf({
  workOf: ({ progress }: SupervisorContext) => progress,
  inputOf: stepInputOf,
  rulesOf: ({ limits, progress }) => ({ clock: limits.clock, medianRule: progress.medianRule }),
  stocksOf: ({ progress, place }) => stocksIn(progress, place.lineage),
  beforeRound: [{ guard: 'isSlSpent', target: REPORT, actions: 'handOver' }],
  overBudget: { target: REPORT, actions: cut },
});

/** Generation or repair. Once the fitness has been passed, only a pass of the whole gate can win. */
export const codeRound = (kind: 'generate' | 'repair', target: string) =>
  round(kind, (progress) => codeTaskOf(progress, hasPassedFitness(progress)), {
    target,
    actions: record<RoundOutcome>((outcome, progress) => ({
      ...afterCodeRound(progress, outcome),
      isDiagnosed: false,
    })),
  });

const repair = codeRound('repair', 'deciding');
export const repairing = {
  always: [WITHDRAW_REPAIR, ...repair.always],
  invoke: { ...repair.invoke, onDone: [{ ...OUT_OF_CALLS, actions: cut }, ...repair.invoke.onDone] },
} as const;

const hasPassedFitness = ({ champion, best }: Progress): boolean =>
  champion !== null || (Boolean(best?.tally) && best?.tally?.passed === best?.tally?.total);

const adopt = record<Reconsidered>(({ standIn }, progress) => withStandIn(progress, standIn as StandIn));

export const beforeStopping = reconsidering([adopt, 'unblock'], { target: REPORT });
export const beforeSettingAside = reconsidering(adopt, {
  target: 'deciding',
  actions: 'setFindingsAside',
});

const givingUp = (reason: string) => ({ ...blockedBecause(reason), target: 'reconsidering' }) as const;

/** What a red squad does next: it repairs while that leads somewhere. */
export const repairOrBlock = (trouble: string) =>
  [
    { guard: 'isStalled', ...givingUp(`${trouble}, and the last round improved on nothing.`) },
    { guard: 'isUnderRepairCap', target: 'diagnosing' },
    givingUp(`${trouble}, and the repair rounds are spent.`),
  ] as const;

const recordDiagnosis = record<Diagnosis>(({ guidanceRef, ruledOutRefs }, progress) => ({
  guidanceRef,
  isDiagnosed: true,
  ruledOutRefs: [...progress.ruledOutRefs, ...ruledOutRefs],
}));

/** The SL classifies a failure and briefs its repair, or declares the squad blocked. */
export const diagnosis = supervisorSetup.createStateConfig({
  always: [WITHDRAW_REPAIR, { guard: 'isDiagnosed', target: 'repairing' }],
  invoke: {
    id: 'diagnose',
    src: 'diagnose',
    input: squadInput('diagnosis'),
    onDone: [
      {
        guard: { type: 'givesUp', params: ({ event }) => event.output.givesUp },
        target: 'reconsidering',
        actions: [recordDiagnosis, { type: 'block', params: ({ event }) => `The SL gave up: ${event.output.givesUp}` }],
      },
      { target: 'repairing', actions: recordDiagnosis },
    ],
  },
});
