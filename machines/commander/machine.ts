import { and, assign } from 'xstate';
import { outputOf } from '../proving/states.ts';
import { crown, type GateResult, NO_WORK } from '../proving/work.ts';
import { withYesUsed } from './choices.ts';
import { consolidationStates } from './consolidation-states.ts';
import {
  type Barrier,
  barrierInput,
  barrierOf,
  type CommanderContext,
  type Head,
  NO_BARRIER,
  type PhaseFacts,
  pendingPush,
  planOf,
  type Wait,
} from './context.ts';
import type { NextStep } from './events.ts';
import { harnessStates } from './harness-states.ts';
import { keepingState, rescoringState } from './keeping-states.ts';
import type { ReplayInput } from './protocol.ts';
import { provingStates } from './proving-states.ts';
import { barrierOfReplay } from './sequel.ts';
import { commanderSetup } from './setup.ts';
import { afterCheckpoint, type Done, phaseInput, waitFor } from './transitions.ts';
import { firstWave, reopenWave } from './wave.ts';
import { waveStates } from './wave-states.ts';

const PENDING = 'selected, pending checkpoint';

const barrierWithWave = (phase: PhaseFacts): Barrier => ({ ...barrierOf(phase), wave: firstWave(phase.lineages) });

/** A barrier whose champion is the latest checkpoint itself. */
const barrierAtHead = (phase: PhaseFacts, { tree }: Head): Barrier => ({
  ...barrierOf(phase),
  work: { ...NO_WORK, ...crown({ tree, round: '', unit: '', status: 'GREEN', tally: null }) },
});

const pendingCheckpoint = ({ barrier }: CommanderContext, cause: string, nextStep: NextStep): Wait => ({
  status: 'pending-checkpoint',
  message: `${barrier.phase.id ?? 'The final result'}: ${PENDING}. ${cause}`,
  nextStep,
  resumeAt: 'checkpointing',
});

type Attempted = Done<{ pending: string | null }>;

const waitIfPending = (waitOf: (cause: string, context: CommanderContext) => Wait) =>
  ({
    guard: { type: 'isPending', params: ({ event }: Attempted) => event.output.pending },
    ...waitFor(({ context, event }: Attempted) => waitOf(event.output.pending ?? '', context)),
  }) as const;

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

    checkpointing: {
      initial: 'deciding',
      states: {
        deciding: {
          always: [
            { guard: { type: 'hasGrant', params: 'commit' }, target: 'committing' },
            waitFor(({ context }) =>
              pendingCheckpoint(context, 'Its gate is green, but you have not allowed commits.', 'allow-commit'),
            ),
          ],
        },
        committing: {
          invoke: {
            id: 'checkpoint',
            src: 'createCheckpoint',
            input: ({ context }) => ({
              ...barrierInput(context, 'checkpoint'),
              parent: context.head,
              gate: context.barrier.work.gate as GateResult,
              champion: context.barrier.work.champion,
              findings: context.barrier.work.findings,
              grants: context.choices.allow,
            }),
            onDone: [
              waitIfPending((cause, context) => pendingCheckpoint(context, cause, 'resume')),
              {
                guard: 'isReplaying',
                target: '#commander.advancing',
                actions: assign(({ context, context: { replay }, event }) => ({
                  ...afterCheckpoint(context, event.output.head),
                  replay: replay && { ...replay, done: replay.done + 1 },
                })),
              },
              {
                guard: 'isFinalization',
                target: '#commander.pushing',
                actions: assign(({ context, event }) => afterCheckpoint(context, event.output.head)),
              },
              {
                target: '#commander.revising',
                actions: assign(({ context, event }) => ({
                  ...afterCheckpoint(context, event.output.head),
                  phaseIndex: context.phaseIndex + 1,
                })),
              },
            ],
          },
        },
      },
    },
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
    extending: {
      invoke: {
        id: 'extend',
        src: 'openRevision',
        input: phaseInput,
        onDone: { target: 'wave', actions: assign({ barrier: ({ event }) => barrierWithWave(event.output) }) },
      },
    },
    replaying: {
      invoke: {
        id: 'replay',
        src: 'openReplay',
        input: ({ context }) => ({ ...phaseInput({ context }), replay: context.replay }) as ReplayInput,
        onDone: { target: 'proving', actions: assign({ barrier: ({ event }) => barrierOfReplay(event.output) }) },
      },
    },
    pushing: {
      initial: 'deciding',
      states: {
        deciding: {
          always: [{ guard: { type: 'hasGrant', params: 'push' }, target: 'sending' }, '#commander.complete'],
        },
        sending: {
          invoke: {
            id: 'push',
            src: 'pushCheckpoints',
            input: ({ context }) => ({ planRef: planOf(context).ref, grants: context.choices.allow }),
            onDone: [waitIfPending(pendingPush), '#commander.complete'],
          },
        },
      },
    },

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
