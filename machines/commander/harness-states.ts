import type { RoundOutcome } from '../round/spec.ts';
import { finalistsOf, hasGreen } from '../supervisor/work.ts';
import { commanderErrand, commanderRound } from './context.ts';
import type { HarnessChoice } from './protocol.ts';
import { commanderSetup } from './setup.ts';
import { outputOf, record, waitFor, waitIfOverBudget } from './transitions.ts';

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
            message: `No harness for ${context.barrier.phase.id} was both red on the input and upheld by its reviewers. Resuming tries again.`,
            isBlocked: true,
            resumeAt: 'harness',
          })),
        },
        { guard: 'isHarnessRefuted', target: 'adopting' },
        { guard: 'hasValidHarness', target: 'refuting' },
        'writing',
      ],
    },
    writing: {
      invoke: {
        id: 'round',
        src: 'round',
        input: ({ context }) =>
          commanderRound(context, 'harness', { type: 'harness', objectionsRef: context.barrier.harness.objectionsRef }),
        onDone: [
          waitIfOverBudget('harness'),
          {
            target: 'deciding',
            actions: record<RoundOutcome>((outcome, { harness }) => ({
              harness: {
                ...harness,
                candidates: finalistsOf(outcome),
                failures: harness.failures + Number(!hasGreen(outcome)),
              },
            })),
          },
        ],
      },
    },
    refuting: {
      invoke: {
        id: 'round',
        src: 'round',
        input: ({ context }) =>
          commanderRound(context, 'refute', {
            type: 'vet-harness',
            harnesses: context.barrier.harness.candidates.map(({ tree, tally }) => ({
              tree,
              tests: tally?.total ?? 1,
            })),
          }),
        onDone: [
          waitIfOverBudget('harness'),
          {
            target: 'deciding',
            actions: record<RoundOutcome>((outcome, { harness }) => ({
              harness: hasGreen(outcome)
                ? { ...harness, reviewRound: outcome.key }
                : { ...harness, failures: harness.failures + 1 },
            })),
          },
        ],
      },
    },
    adopting: {
      invoke: {
        id: 'adopt',
        src: 'adoptHarness',
        input: ({ context }) => ({
          ...commanderErrand(context, 'harness-choice'),
          candidates: context.barrier.harness.candidates,
          reviewRound: context.barrier.harness.reviewRound ?? '',
        }),
        onDone: [
          {
            guard: { type: 'isHarnessUpheld', params: outputOf },
            target: '#commander.wave',
            actions: record<HarnessChoice>((choice, { phase }) => ({ phase: { ...phase, ...choice } })),
          },
          {
            target: 'deciding',
            actions: record<HarnessChoice>((choice, { harness }) => ({
              harness: { ...harness, ...choice, candidates: [], reviewRound: null, failures: harness.failures + 1 },
            })),
          },
        ],
      },
    },
  },
});
