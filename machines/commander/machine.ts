import { and, assign } from 'xstate';
import { outputOf } from '../proving/states.ts';
import { crown, NO_WORK } from '../proving/work.ts';
import { checkpointStates, pushStates } from './checkpoint-states.ts';
import { withYesUsed } from './choices.ts';
import { consolidationStates } from './consolidation-states.ts';
import { type Barrier, barrierOf, type Head, NO_BARRIER, type PhaseFacts, planOf, type Wait } from './context.ts';
import { harnessStates } from './harness-states.ts';
import { keepingState, rescoringState } from './keeping-states.ts';
import { provingStates } from './proving-states.ts';
import { extendingState, replayingState } from './sequel-states.ts';
import { commanderSetup } from './setup.ts';
import { barrierWithWave, phaseInput, waitFor } from './transitions.ts';
import { reopenWave } from './wave.ts';
import { waveStates } from './wave-states.ts';

/** A barrier whose champion is the latest checkpoint itself. */
const barrierAtHead = (phase: PhaseFacts, { tree }: Head): Barrier => ({
  ...barrierOf(phase),
  work: { ...NO_WORK, ...crown({ tree, round: '', unit: '', status: 'GREEN', tally: null }) },
});

const resumeAt = (state: Wait['resumeAt']) => ({ guard: { type: 'waitedAt', params: state }, target: state }) as const;

/** The campaign: one phase at a time, each behind a barrier, and then the final one. */
export const commanderMachine = commanderSetup.createMachine({
  id: 'commander',
  meta: { spawns: ['squad.'] },
  context: ({ input: { carried, sequel, ...input } }) => ({
    ...input,
    plan: null,
    needsApproval: input.planRef === null && !carried,
    head: { commit: '', tree: '', gateKey: '' },
    phaseIndex: 0,
    splitThrough: 0,
    barrier: NO_BARRIER,
    wait: null,
    ...carried,
    ...(sequel && { ...sequel, needsApproval: false, isSequel: true }),
  }),
  initial: 'preflight',
  on: { AUTHORIZE: { actions: 'authorize' }, DISMISS: { actions: 'dismissFindings' } },
  states: {
    preflight: {
      always: [
        { guard: 'isSequel', target: 'advancing' },
        { guard: 'isEdited', target: 'keeping' },
      ],
      invoke: {
        id: 'preflight',
        src: 'proveBase',
        input: null,
        onDone: [
          { guard: 'hasPlan', target: 'validating', actions: assign({ head: ({ event }) => event.output }) },
          { target: 'deriving', actions: assign({ head: ({ event }) => event.output }) },
        ],
      },
    },
    deriving: {
      invoke: {
        id: 'derive',
        src: 'derivePlan',
        input: ({ context }) => context.head,
        onDone: { target: 'validating', actions: assign({ planRef: ({ event }) => event.output }) },
      },
    },
    validating: {
      invoke: {
        id: 'validate',
        src: 'validatePlan',
        input: phaseInput,
        onDone: { target: 'approving', actions: assign({ plan: ({ event }) => event.output }) },
      },
    },
    approving: {
      always: [
        {
          guard: 'isApproved',
          target: 'advancing',
          actions: assign(({ context }) => ({ needsApproval: false, choices: withYesUsed(context.choices) })),
        },
        waitFor(() => ({
          status: 'awaiting-approval',
          message: 'The plan has commands that you have not approved. No unit is called until you do.',
          nextStep: 'approve',
          resumeAt: 'approving',
        })),
      ],
    },
    keeping: keepingState,
    advancing: {
      entry: assign({ barrier: NO_BARRIER }),
      always: [
        { guard: 'isReplaying', target: 'replaying' },
        // The gate of a sequel has the final gate in it, and the campaign's own tag stays where it is.
        { guard: and(['isSequel', 'isLastPhaseDone']), target: 'pushing' },
        { guard: 'isSequel', target: 'extending' },
        { guard: 'isLastPhaseDone', target: 'finalizing' },
        'opening',
      ],
    },

    opening: {
      invoke: {
        id: 'open',
        src: 'openPhase',
        input: phaseInput,
        onDone: [
          {
            guard: { type: 'hasKeptWork', params: ({ event }) => event.output.phase.id },
            target: 'rescoring',
            actions: assign({
              barrier: ({ context, event: { output } }) =>
                output.isAlreadyMet ? barrierAtHead(output.phase, context.head) : barrierOf(output.phase),
            }),
          },
          {
            guard: { type: 'isAlreadyMet', params: outputOf },
            target: 'proving',
            actions: assign({ barrier: ({ context, event }) => barrierAtHead(event.output.phase, context.head) }),
          },
          { guard: { type: 'cannotFitWindow', params: outputOf }, target: 'splitting' },
          {
            guard: { type: 'needsHarness', params: outputOf },
            target: 'harness',
            actions: assign({ barrier: ({ event }) => barrierWithWave(event.output.phase) }),
          },
          { target: 'wave', actions: assign({ barrier: ({ event }) => barrierWithWave(event.output.phase) }) },
        ],
      },
    },
    splitting: {
      invoke: {
        id: 'split',
        src: 'splitPhase',
        input: phaseInput,
        onDone: {
          target: 'approving',
          actions: assign(({ context, event: { output } }) => ({
            plan: output.plan,
            needsApproval: output.hasNewCommands,
            splitThrough: context.phaseIndex + 1 + output.plan.phaseCount - planOf(context).phaseCount,
          })),
        },
      },
    },
    rescoring: rescoringState,
    harness: harnessStates,
    wave: waveStates,
    consolidating: consolidationStates,
    proving: provingStates,

    checkpointing: checkpointStates,
    revising: {
      always: { guard: 'isLastPhaseDone', target: 'advancing' },
      invoke: {
        id: 'revise',
        src: 'revisePlan',
        input: ({ context }) => ({
          ...phaseInput({ context }),
          reportRefs: context.barrier.wave.finalists.flatMap(({ reportRef }) => reportRef ?? []),
        }),
        onDone: { target: 'advancing', actions: assign({ plan: ({ event }) => event.output }) },
      },
    },

    finalizing: {
      invoke: {
        id: 'finalize',
        src: 'openFinalization',
        input: phaseInput,
        onDone: [
          {
            guard: { type: 'hasKeptWork', params: null },
            target: 'rescoring',
            actions: assign({ barrier: ({ context, event }) => barrierAtHead(event.output, context.head) }),
          },
          {
            target: 'proving',
            actions: assign({ barrier: ({ context, event }) => barrierAtHead(event.output, context.head) }),
          },
        ],
      },
    },
    extending: extendingState,
    replaying: replayingState,
    pushing: pushStates,

    waiting: {
      on: {
        RESUME: [
          resumeAt('approving'),
          { ...resumeAt('harness'), actions: 'renewRepairs' },
          {
            ...resumeAt('wave'),
            actions: { type: 'changeWave', params: ({ context }) => reopenWave(context.barrier.wave) },
          },
          { ...resumeAt('proving'), actions: 'renewRepairs' },
          resumeAt('checkpointing'),
          resumeAt('pushing'),
        ],
      },
    },
    complete: { type: 'final' },
  },
});
