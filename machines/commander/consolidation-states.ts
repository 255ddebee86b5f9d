import { type Finding, isProven, withFindings } from '../proving/findings.ts';
import { outputOf } from '../proving/states.ts';
import { crown, NO_WORK, type Work } from '../proving/work.ts';
import { type Barrier, barrierInput } from './context.ts';
import type { Choice, Screening } from './protocol.ts';
import { commanderSetup } from './setup.ts';
import { recordBarrier } from './transitions.ts';

const goOnWithSurvivors = (target: string, toRepair = (salvage: Work, _: Barrier): Work => salvage) =>
  [
    {
      guard: { type: 'isNoFinalistLeft', params: outputOf<Screening> },
      target: '#commander.proving',
      actions: recordBarrier<Screening>(({ salvage }, barrier) => ({ work: toRepair(salvage ?? NO_WORK, barrier) })),
    },
    { target, actions: recordBarrier<Screening>(({ finalists }) => ({ finalists })) },
  ] as const;

/** The commander believes no squad: it tests each finalist itself, also against the bugs that other squads found. */
export const consolidationStates = commanderSetup.createStateConfig({
  initial: 'retesting',
  states: {
    retesting: {
      invoke: {
        id: 'retest',
        src: 'retestFinalists',
        input: ({ context }) => ({ ...barrierInput(context, 'retest'), finalists: context.barrier.wave.finalists }),
        onDone: goOnWithSurvivors('crossChecking', withForeignFindings),
      },
    },
    crossChecking: {
      invoke: {
        id: 'cross-check',
        src: 'crossCheckFinalists',
        input: ({ context }) => ({
          ...barrierInput(context, 'cross-check'),
          finalists: context.barrier.finalists,
          proven: context.barrier.wave.proven,
        }),
        onDone: goOnWithSurvivors('choosing'),
      },
    },
    choosing: {
      invoke: {
        id: 'choose',
        src: 'chooseWinner',
        input: ({ context }) => ({ ...barrierInput(context, 'choice'), finalists: context.barrier.finalists }),
        onDone: {
          target: '#commander.proving',
          actions: recordBarrier<Choice>(({ winner, synthesisRef, wantsAdvisors }, { finalists, phase }) => ({
            work: { ...NO_WORK, ...crown(winner.champion), findings: winner.findings, guidanceRef: synthesisRef },
            synthesis: synthesisRef
              ? finalists.filter(({ lineage }) => lineage !== winner.lineage).map(({ champion }) => champion.tree)
              : null,
            phase: { ...phase, wantsAdvisors: phase.wantsAdvisors || wantsAdvisors },
          })),
        },
      },
    },
  },
});

/** With every finalist red there is no cross-check, so what other squads found needs a ruling before the repair. */
function withForeignFindings(salvage: Work, { wave }: Barrier): Work {
  const foreign = wave.proven
    .filter(({ id }) => !salvage.findings.some((own) => own.id === id && isProven(own)))
    .map((finding): Finding => ({ ...finding, state: 'open' }));
  return { ...salvage, findings: withFindings(salvage.findings, foreign) };
}
