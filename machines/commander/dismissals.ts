import { findingsWithout, workWithout } from '../proving/dismissals.ts';
import { type Finding, isProven } from '../proving/findings.ts';
import { progressWithout } from '../supervisor/dismissals.ts';
import { type Progress, progressAfter } from '../supervisor/progress.ts';
import type { Barrier, CommanderContext } from './context.ts';
import type { KeptSquad, KeptWork } from './kept-work.ts';
import { type Finalist, squadAfter } from './wave.ts';

const stillProven = (findings: Finding[], ids: string[]): Finding[] => findingsWithout(findings, ids).filter(isProven);

const runWithout = <Run extends { progress: Progress }>(run: Run, ids: string[]): Run => ({
  ...run,
  progress: progressWithout(run.progress, ids),
});

/** Rebuts the findings wherever the commander holds them. */
export const commandWithout = (
  { barrier, dismissed, proven }: CommanderContext,
  ids: string[],
): Pick<CommanderContext, 'barrier' | 'dismissed' | 'proven'> => ({
  dismissed: dismissed && findingsWithout(dismissed, ids),
  proven: proven && stillProven(proven, ids),
  barrier: barrierWithout(barrier, ids),
});

/** A lineage that only these findings held back is queued again. */
export function barrierWithout(barrier: Barrier, ids: string[]): Barrier {
  const { wave } = barrier;
  const inRun = <Run extends { progress: Progress }>(run: Run): Run => runWithout(run, ids);
  const inFinalist = (finalist: Finalist): Finalist => ({
    ...finalist,
    findings: findingsWithout(finalist.findings, ids),
  });
  const held = wave.held.map((arm) => ({ ...arm, outcome: inRun(arm.outcome) }));
  const reprieved = [...held.map(({ outcome }) => squadAfter(outcome)), ...wave.deferred.map(inRun)].filter(
    ({ progress }) => progress.isReprieved,
  );
  return {
    ...barrier,
    work: workWithout(barrier.work, ids),
    finalists: barrier.finalists.map(inFinalist),
    wave: {
      ...wave,
      queue: [...wave.queue.map(inRun), ...reprieved],
      ungraded: wave.ungraded.map(inRun),
      finalists: wave.finalists.map(inFinalist),
      proven: stillProven(wave.proven, ids),
      deferred: wave.deferred.map(inRun).filter(({ progress }) => !progress.isReprieved),
      held: held.filter(({ outcome }) => !outcome.progress.isReprieved),
    },
  };
}

/** The same for work that an edit has put away, where no event reaches it. */
export function keptWithout(kept: KeptWork, ids: string[]): KeptWork {
  function inSquad({ blocked, ...squad }: KeptSquad): KeptSquad {
    if (!blocked) return runWithout(squad, ids);
    const outcome = runWithout(blocked, ids);
    return { ...squad, progress: progressAfter(outcome), ...(!outcome.progress.isReprieved && { blocked: outcome }) };
  }
  return { ...kept, barrier: barrierWithout(kept.barrier, ids), squads: kept.squads.map(inSquad) };
}
