import { outputOf } from '../proving/states.ts';
import { finalistsOf, hasGreen } from '../proving/work.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { barrierInput } from './context.ts';
import type { HarnessChoice } from './protocol.ts';
import { commanderSetup } from './setup.ts';
import { recordBarrier, sharedStates, waitFor } from './transitions.ts';

const { round } = sharedStates('harness');

/** One harness for the whole phase, written by one fleet and refuted by another before it scores anything. */
export const harnessStates = commanderSetup.createStateConfig({
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        {
          guard: 'isHarnessPastRepairCap',
          ...waitFor(({ context }) => ({
            status: 'not-achieved',
            message: `Phase ${context.barrier.phase.id} needs its tests written first: they must fail on the present code, and reviewers must accept them. Every attempt is spent. "campaign resume" tries again.`,
            nextStep: 'resume',
            isBlocked: true,
            resumeAt: 'harness',
          })),
        },
        { guard: 'isHarnessRefuted', target: 'adopting' },
        { guard: 'hasValidHarness', target: 'refuting' },
        'writing',
      ],
    },
    writing: round('harness', (_, { barrier }) => ({ type: 'harness', objectionsRef: barrier.harness.objectionsRef }), {
      target: 'deciding',
      actions: recordBarrier<RoundOutcome>((outcome, { harness }) => ({
        harness: {
          ...harness,
          candidates: finalistsOf(outcome),
          failures: harness.failures + Number(!hasGreen(outcome)),
        },
      })),
    }),
    refuting: round(
      'refute',
      (_, { barrier }) => ({
        type: 'vet-harness',
        harnesses: barrier.harness.candidates.map(({ tree, tally }) => ({ tree, tests: tally?.total ?? 1 })),
      }),
      {
        target: 'deciding',
        actions: recordBarrier<RoundOutcome>((outcome, { harness }) => ({
          harness: hasGreen(outcome)
            ? { ...harness, reviewRound: outcome.key }
            : { ...harness, failures: harness.failures + 1 },
        })),
      },
    ),
    adopting: {
      invoke: {
        id: 'adopt',
        src: 'adoptHarness',
        input: ({ context }) => ({
          ...barrierInput(context, 'harness-choice'),
          candidates: context.barrier.harness.candidates,
          reviewRound: context.barrier.harness.reviewRound ?? '',
        }),
        onDone: [
          {
            guard: { type: 'isHarnessUpheld', params: outputOf },
            target: 'adopted',
            actions: recordBarrier<HarnessChoice>((choice, { phase }) => ({ phase: { ...phase, ...choice } })),
          },
          {
            target: 'deciding',
            actions: recordBarrier<HarnessChoice>((choice, { harness }) => ({
              harness: { ...harness, ...choice, candidates: [], reviewRound: null, failures: harness.failures + 1 },
            })),
          },
        ],
      },
    },
    adopted: {
      always: [
        {
          guard: { type: 'hasKeptWork', params: ({ context }) => context.barrier.phase.id },
          target: '#commander.rescoring',
        },
        '#commander.wave',
      ],
    },
  },
});
