import { and } from 'xstate';
import { afterCodeRound } from '../proving/code-rounds.ts';
import type { Reconsidered } from '../proving/setup.ts';
import { afterStandIn, type StandIn } from '../proving/stand-ins.ts';
import { codeTaskOf } from '../proving/task.ts';
import { hasGreen } from '../proving/work.ts';
import type { RoundOutcome } from '../round/spec.ts';
import { type Wait, waitForBudget } from './context.ts';
import { commanderSetup } from './setup.ts';
import { recordBarrier, sharedStates, waitFor } from './transitions.ts';

const { record, round, gate, refutation, reconsidering } = sharedStates('proving');

const notAchieved = (cause: string) =>
  waitFor(
    (): Wait => ({
      status: 'not-achieved',
      message: `${cause} "campaign resume" tries again.`,
      nextStep: 'resume',
      isBlocked: true,
      resumeAt: 'proving',
    }),
  );

/** The advisors must see a stand-in that no squad has refuted. What they said of other work does not count for a squad's. */
const adopt = [
  record<Reconsidered>(({ standIn }, work) => ({
    ...afterStandIn(work, standIn as StandIn),
    ...(standIn?.lineage && { refutation: null }),
  })),
  recordBarrier<Reconsidered>(({ standIn }, { phase }) => ({
    phase: { ...phase, wantsAdvisors: phase.wantsAdvisors || !standIn?.isReviewed },
  })),
] as const;

/** From a phase's winner, or the last checkpoint, to a green gate. Every change on the way is made by units. */
export const provingStates = commanderSetup.createStateConfig({
  initial: 'deciding',
  states: {
    deciding: {
      always: [
        { guard: 'wantsSynthesis', target: 'synthesizing' },
        { guard: 'isBeyondRepair', target: 'reconsidering' },
        { guard: 'hasOpenFinding', target: 'ruling' },
        { guard: 'isStalled', target: 'reconsidering' },
        { guard: and(['isBroken', 'isUnderRepairCap']), target: 'repairing' },
        { guard: 'isBroken', target: 'reconsidering' },
        { guard: 'hasOnlyMergedFindings', target: 'reproducing' },
        // The gate comes first, so that the advisors also see what it took to make it green.
        { guard: and(['isGateGreen', 'wantsAdvisors']), target: 'reviewing' },
        { guard: 'isGateGreen', target: '#commander.checkpointing' },
        'gating',
      ],
    },
    synthesizing: round('integrate', (work, { barrier }) => codeTaskOf(work, true, barrier.synthesis ?? []), {
      target: 'deciding',
      // No squad has refuted a synthesis, so the advisors must. If it fails, the chosen finalist stands.
      // A conflict has no such finalist, so its repairs start from the best attempt.
      actions: recordBarrier<RoundOutcome>((outcome, { work, phase }) => ({
        synthesis: null,
        phase: { ...phase, wantsAdvisors: phase.wantsAdvisors || hasGreen(outcome) },
        work: {
          ...work,
          ...((hasGreen(outcome) || !work.champion) && afterCodeRound(work, outcome)),
          guidanceRef: null,
        },
      })),
    }),
    ...refutation('advise', notAchieved('Neither advisor gave a usable review, however often they were asked.')),
    reconsidering: reconsidering(
      adopt,
      { guard: 'mayForgoRepair', target: 'deciding', actions: 'setFindingsAside' },
      { guard: 'isStalled', ...notAchieved('Two repair rounds in a row improved on nothing.') },
      { guard: 'isUnderRepairCap', ...waitFor(() => waitForBudget('calls', 'proving')) },
      notAchieved('The repair rounds are spent.'),
    ),
    gating: gate(({ barrier }) => (barrier.phase.id === null ? 'final' : 'phase'), 'deciding'),
  },
});
