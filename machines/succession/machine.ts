import { assign, setup } from 'xstate';
import { effect } from '../effects.ts';
import { type Evidence, newDeadEnds, referencesOf, withClaimsRechecked } from './claims.ts';
import { gradedRunOf, type SuccessionOutput, successionOutputOf, withDecision } from './decision.ts';
import { type Decision, emptyFrontier, type Frontier, type Grade, type SettledRun, UNMOVED_LIMIT } from './frontier.ts';
import { advances, branchableState, withGrade } from './grading.ts';

export type { SuccessionOutput };

export interface SuccessionInput {
  arm: string;
  objective: string;
  run: SettledRun;
  /** False once the wave has a winner: the run is graded, and nothing is minted. */
  wanted: boolean;
  /** How many generations the arm may have, generation 0 included. */
  generations: number;
  /** Lifts a pause that this run has already caused. It never waives one in advance. */
  unpause: boolean;
}

export interface SuccessionContext extends SuccessionInput, Evidence {
  grade: Grade;
}

/** What the user, or the wave, can still overturn. */
const OPEN_DECISIONS: Decision[] = ['paused', 'exhausted', 'retired'];

/** Grades one settled run of one arm, and mints at most one successor, however often it is run. */
export const successionMachine = setup({
  types: {} as { context: SuccessionContext; input: SuccessionInput; output: SuccessionOutput },
  actors: {
    loadFrontier: effect<{ arm: string }, Frontier | null>(),
    resolveReferences: effect<{ arm: string; references: string[] }, string[]>(),
    saveFrontier: effect<Frontier, void>(),
    enqueueSuccessors: effect<Frontier, void>(),
  },
  guards: {
    isNewRun: ({ context }) => !gradedRunOf(context),
    isDecidedForGood: ({ context }) =>
      !OPEN_DECISIONS.some((open) => open === gradedRunOf(context)?.decision) ||
      context.frontier.runs.at(-1)?.id !== context.run.id,
    isUnpausedByUser: ({ context }) => context.unpause && gradedRunOf(context)?.decision === 'paused',
    closesObjective: ({ context }) => context.run.closed,
    advancesObjective: ({ context }) => advances(context),
    rulesSomethingOut: ({ context }) => newDeadEnds(context).length > 0,
    isClosed: ({ context }) => context.grade === 'closed',
    isUnwanted: ({ context }) => !context.wanted,
    tripsStopGuard: ({ context }) => context.frontier.unmovedStreak >= UNMOVED_LIMIT,
    hasNothingToBranchFrom: ({ context }) => branchableState(context) === null,
    isLastGeneration: ({ context }) => context.frontier.generation + 1 >= context.generations,
    hasSuccessor: ({ context }) => Boolean(gradedRunOf(context)?.successor),
  },
  actions: {
    grade: assign(({ context }, grade: Grade) => ({ grade, frontier: withGrade(context, grade) })),
    recallGrade: assign({ grade: ({ context }) => gradedRunOf(context)?.grade ?? context.grade }),
    liftStopGuard: assign({ frontier: ({ context }) => ({ ...context.frontier, unmovedStreak: 0 }) }),
    decide: assign(({ context }, decision: Decision) => ({ frontier: withDecision(context, context.grade, decision) })),
  },
}).createMachine({
  id: 'succession',
  context: ({ input }) => ({
    ...input,
    frontier: emptyFrontier(input.arm, input.objective),
    resolved: [],
    grade: 'unmoved',
  }),
  initial: 'loading',
  states: {
    loading: {
      invoke: {
        id: 'loadFrontier',
        src: 'loadFrontier',
        input: ({ context }) => ({ arm: context.arm }),
        onDone: {
          target: 'resolving',
          actions: assign({
            frontier: ({ context, event }) => ({ ...(event.output ?? context.frontier), objective: context.objective }),
          }),
        },
      },
    },
    resolving: {
      invoke: {
        id: 'resolveReferences',
        src: 'resolveReferences',
        input: ({ context }) => ({ arm: context.arm, references: referencesOf(context.frontier, context.run) }),
        onDone: {
          target: 'recognizing',
          actions: assign(({ context, event }) => ({
            resolved: event.output,
            frontier: withClaimsRechecked(context.frontier, event.output),
          })),
        },
      },
    },
    recognizing: {
      always: [
        { guard: 'isNewRun', target: 'grading' },
        { guard: 'isDecidedForGood', target: 'recording' },
        { guard: 'isUnpausedByUser', target: 'deciding', actions: ['recallGrade', 'liftStopGuard'] },
        { target: 'deciding', actions: 'recallGrade' },
      ],
    },
    grading: {
      always: [
        { guard: 'closesObjective', target: 'deciding', actions: { type: 'grade', params: 'closed' } },
        { guard: 'advancesObjective', target: 'deciding', actions: { type: 'grade', params: 'advanced' } },
        { guard: 'rulesSomethingOut', target: 'deciding', actions: { type: 'grade', params: 'ruled-out' } },
        { target: 'deciding', actions: { type: 'grade', params: 'unmoved' } },
      ],
    },
    deciding: {
      always: [
        { guard: 'isClosed', target: 'recording', actions: { type: 'decide', params: 'closed' } },
        { guard: 'isUnwanted', target: 'recording', actions: { type: 'decide', params: 'retired' } },
        { guard: 'tripsStopGuard', target: 'recording', actions: { type: 'decide', params: 'paused' } },
        { guard: 'hasNothingToBranchFrom', target: 'recording', actions: { type: 'decide', params: 'deferred' } },
        { guard: 'isLastGeneration', target: 'recording', actions: { type: 'decide', params: 'exhausted' } },
        { target: 'recording', actions: { type: 'decide', params: 'minted' } },
      ],
    },
    // The frontier goes first: after a crash it says what the queue still lacks.
    recording: {
      invoke: {
        id: 'saveFrontier',
        src: 'saveFrontier',
        input: ({ context }) => context.frontier,
        onDone: [{ guard: 'hasSuccessor', target: 'enqueuing' }, { target: 'settled' }],
      },
    },
    enqueuing: {
      invoke: {
        id: 'enqueueSuccessors',
        src: 'enqueueSuccessors',
        input: ({ context }) => context.frontier,
        onDone: 'settled',
      },
    },
    settled: { type: 'final' },
  },
  output: ({ context }) => successionOutputOf(context),
});
