import { and } from 'xstate';
import type { RoundOutcome } from '../round/spec.ts';
import { codeTaskOf } from '../supervisor/context.ts';
import {
  afterCodeRound,
  afterGate,
  afterRulings,
  type Finding,
  type GateResult,
  hasGreen,
} from '../supervisor/work.ts';
import { type CommanderContext, commanderErrand, commanderRound, type Wait } from './context.ts';
import { commanderSetup } from './setup.ts';
import { outputOf, record, waitFor, waitIfOverBudget } from './transitions.ts';

const championTree = ({ barrier }: CommanderContext): string => barrier.work.champion?.tree ?? '';

const codeRound = (kind: 'integrate' | 'repair') =>
  ({
    id: 'round',
    src: 'round',
    input: ({ context }: { context: CommanderContext }) => {
      const { work, guidanceRef, synthesis } = context.barrier;
      return commanderRound(context, kind, codeTaskOf(work, { guidanceRef, gated: true, rivals: synthesis ?? [] }));
    },
  }) as const;

const notAchieved = (cause: string) =>
  waitFor(
    ({ context }): Wait => ({
      status: 'not-achieved',
      message: `${context.barrier.phase.id ?? 'Finalization'} is blocked: ${cause}, and the repair rounds are spent. Resuming tries again.`,
      isBlocked: true,
      resumeAt: 'proving',
    }),
  );

const unadvised = notAchieved('neither advisor gave a usable review');

/** From a phase's winner, or the last checkpoint, to a green gate. Every change on the way is made by units. */
export const provingStates = commanderSetup.createStateConfig({
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        { guard: 'wantsSynthesis', target: 'synthesizing' },
        { guard: 'hasOpenFinding', target: 'ruling' },
        { guard: and(['isBroken', 'isUnderRepairCap']), target: 'repairing' },
        { guard: 'isBroken', ...notAchieved('its gate is red or a finding stands') },
        // The gate comes first, so that the advisors also see what it took to make it green.
        { guard: and(['isGateGreen', 'wantsAdvisors']), target: 'advising' },
        { guard: 'isGateGreen', target: '#commander.checkpointing' },
        'gating',
      ],
    },
    synthesizing: {
      invoke: {
        ...codeRound('integrate'),
        onDone: [
          waitIfOverBudget('proving'),
          {
            target: 'deciding',
            // No squad has refuted a synthesis, so the advisors must. If it fails, the chosen finalist stands.
            actions: record<RoundOutcome>((outcome, { work }) => ({
              synthesis: null,
              guidanceRef: null,
              ...(hasGreen(outcome) ? { work: afterCodeRound(work, outcome), advice: 'wanted' } : {}),
            })),
          },
        ],
      },
    },
    advising: {
      invoke: {
        id: 'round',
        src: 'round',
        input: ({ context }) => commanderRound(context, 'advise', { type: 'refute', tree: championTree(context) }),
        onDone: [
          waitIfOverBudget('proving'),
          {
            guard: { type: 'hasGreenReview', params: outputOf },
            target: 'reproducing',
            actions: record<RoundOutcome>(({ key }) => ({ advice: { round: key } })),
          },
          {
            guard: 'isUnderRepairCap',
            target: 'deciding',
            actions: record((_, { work }) => ({ work: { ...work, repairs: work.repairs + 1 } })),
          },
          { ...unadvised, actions: [record(() => ({})), unadvised.actions] },
        ],
      },
    },
    reproducing: {
      invoke: {
        id: 'reproduce',
        src: 'runReproducers',
        input: ({ context }) => ({
          ...commanderErrand(context, 'reproducers'),
          round: (context.barrier.advice as { round: string }).round,
          tree: championTree(context),
        }),
        onDone: {
          target: 'deciding',
          actions: record<{ findings: Finding[] }>(({ findings }, { work }) => ({
            work: { ...work, ...afterRulings(work, findings) },
          })),
        },
      },
    },
    ruling: {
      invoke: {
        id: 'rule',
        src: 'ruleOnFindings',
        input: ({ context }) => ({ ...commanderErrand(context, 'rulings'), work: context.barrier.work }),
        onDone: {
          target: 'deciding',
          actions: record<{ findings: Finding[]; guidanceRef: string }>(({ findings, guidanceRef }, { work }) => ({
            guidanceRef,
            work: { ...work, ...afterRulings(work, findings) },
          })),
        },
      },
    },
    repairing: {
      invoke: {
        ...codeRound('repair'),
        onDone: [
          waitIfOverBudget('proving'),
          {
            target: 'deciding',
            actions: record<RoundOutcome>((outcome, { work }) => ({ work: afterCodeRound(work, outcome) })),
          },
        ],
      },
    },
    gating: {
      invoke: {
        id: 'gate',
        src: 'runGate',
        input: ({ context }) => ({
          ...commanderErrand(context, 'gate'),
          tree: championTree(context),
          purpose: context.barrier.phase.id === null ? 'final' : 'phase',
        }),
        onDone: {
          target: 'deciding',
          actions: record<GateResult>(({ key, tree, green, tally }, { work }) => ({
            work: { ...work, ...afterGate({ key, tree, green, tally }) },
          })),
        },
      },
    },
  },
});
