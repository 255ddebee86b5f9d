import { findingsWithout, workWithout } from '../proving/dismissals.ts';
import { type Finding, isProven } from '../proving/findings.ts';
import { progressWithout } from '../supervisor/dismissals.ts';
import type { Progress } from '../supervisor/progress.ts';
import type { CommanderContext } from './context.ts';
import { type Finalist, squadAfter } from './wave.ts';

/** Rebuts the findings wherever the commander holds them. A lineage that only they held back is queued again. */
export function commandWithout(
  { barrier, dismissed, proven }: CommanderContext,
  ids: string[],
): Pick<CommanderContext, 'barrier' | 'dismissed' | 'proven'> {
  const { wave } = barrier;
  const inRun = <Run extends { progress: Progress }>(run: Run): Run => ({
    ...run,
    progress: progressWithout(run.progress, ids),
  });
  const inFinalist = (finalist: Finalist): Finalist => ({
    ...finalist,
    findings: findingsWithout(finalist.findings, ids),
  });
  const stillProven = (findings: Finding[]): Finding[] => findingsWithout(findings, ids).filter(isProven);
  const held = wave.held.map((arm) => ({ ...arm, outcome: inRun(arm.outcome) }));
  const reprieved = [...held.map(({ outcome }) => squadAfter(outcome)), ...wave.deferred.map(inRun)].filter(
    ({ progress }) => progress.isReprieved,
  );
  return {
    dismissed: dismissed && findingsWithout(dismissed, ids),
    proven: proven && stillProven(proven),
    barrier: {
      ...barrier,
      work: workWithout(barrier.work, ids),
      finalists: barrier.finalists.map(inFinalist),
      wave: {
        ...wave,
        queue: [...wave.queue.map(inRun), ...reprieved],
        ungraded: wave.ungraded.map(inRun),
        finalists: wave.finalists.map(inFinalist),
        proven: stillProven(wave.proven),
        deferred: wave.deferred.map(inRun).filter(({ progress }) => !progress.isReprieved),
        held: held.filter(({ outcome }) => !outcome.progress.isReprieved),
      },
    },
  };
}
