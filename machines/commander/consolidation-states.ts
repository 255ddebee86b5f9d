import { afterRulings, crown, type Finding, isProven, NO_WORK, type Work } from '../supervisor/work.ts';
import { type Barrier, commanderErrand } from './context.ts';
import type { Choice, Screening } from './protocol.ts';
import { commanderSetup } from './setup.ts';
import { outputOf, record } from './transitions.ts';

const goOnWithSurvivors = (target: string, toRepair = (salvage: Work, _: Barrier): Work => salvage) =>
  [
    {
      guard: { type: 'isNoFinalistLeft', params: outputOf<Screening> },
      target: '#commander.proving',
      actions: record<Screening>(({ salvage }, barrier) => ({ work: toRepair(salvage ?? NO_WORK, barrier) })),
    },
    { target, actions: record<Screening>(({ contenders }) => ({ contenders })) },
  ] as const;

/** The commander believes no squad: it tests each finalist itself, also against the bugs that other squads found. */
export const consolidationStates = commanderSetup.createStateConfig({
  initial: 'retesting',
  states: {
    retesting: {
      invoke: {
        id: 'retest',
        src: 'retestFinalists',
        input: ({ context }) => ({ ...commanderErrand(context, 'retest'), contenders: context.barrier.wave.finalists }),
        onDone: goOnWithSurvivors('crossChecking', withForeignFindings),
      },
    },
    crossChecking: {
      invoke: {
        id: 'cross-check',
        src: 'crossCheckFinalists',
        input: ({ context }) => ({
          ...commanderErrand(context, 'cross-check'),
          contenders: context.barrier.contenders,
          proven: context.barrier.wave.proven,
        }),
        onDone: goOnWithSurvivors('choosing'),
      },
    },
    choosing: {
      invoke: {
        id: 'choose',
        src: 'chooseWinner',
        input: ({ context }) => ({ ...commanderErrand(context, 'choice'), contenders: context.barrier.contenders }),
        onDone: {
          target: '#commander.proving',
          actions: record<Choice>(({ winner, synthesisRef, wantsAdvisors }, { contenders, advice }) => ({
            work: { ...NO_WORK, ...crown(winner.champion), findings: winner.findings },
            guidanceRef: synthesisRef,
            synthesis: synthesisRef
              ? contenders.filter(({ lineage }) => lineage !== winner.lineage).map(({ champion }) => champion.tree)
              : null,
            advice: wantsAdvisors ? 'wanted' : advice,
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
  return { ...salvage, ...afterRulings(salvage, foreign) };
}
