import type { Barrier, CommanderContext } from '../../machines/commander/context.ts';
import { type Candidate, crown, NO_WORK, type Work } from '../../machines/proving/work.ts';
import { compareFitness } from '../../machines/round/ranking.ts';

export interface LineageWork {
  /** Undefined for the commander's own work. */
  lineage?: string;
  work: Work;
}

export interface BestWork extends LineageWork {
  /** How many other lineages it was picked from. */
  rivals: number;
}

/** The work that came closest, of a campaign that waits. */
export const bestWorkOf = ({ barrier, wait }: CommanderContext): BestWork =>
  wait?.resumeAt === 'wave' ? closestWork(barrier, []) : { work: barrier.work, rivals: 0 };

/** The same at any moment. `underWay` is what the commander has not been handed yet. */
export function closestWork({ wave, work }: Barrier, underWay: LineageWork[]): BestWork {
  // The commander has work of its own only once the wave is over.
  if (work.best) {
    const own = [{ work }, ...underWay.filter(({ lineage }) => lineage === undefined)];
    return { work, ...own.sort((a, b) => compareWork(a.work, b.work))[0], rivals: 0 };
  }
  const finalists = wave.finalists.map(({ lineage, champion }) => {
    const gate = { key: '', tree: champion.tree, green: true, tally: champion.tally };
    return { lineage, work: { ...NO_WORK, ...crown(champion), gate } };
  });
  const squads = [
    ...[...wave.held.map(({ outcome }) => outcome), ...wave.ungraded].map(({ place, progress }) => ({
      lineage: place.lineage,
      progress,
    })),
    ...wave.deferred,
    ...wave.queue,
    ...wave.culled,
  ].map(({ lineage, progress }) => ({ lineage, work: progress }));
  const all = [...finalists, ...[...squads, ...underWay].sort((a, b) => compareWork(a.work, b.work))];
  return { work, ...all[0], rivals: Math.max(new Set(all.map(({ lineage }) => lineage)).size - 1, 0) };
}

/** A red repair is where the next one starts, but a champion that passes the gate is of more use to the user. */
export function leadOf({ champion, best, gate }: Work): Candidate | null {
  // A merge with its conflicts, which no unit made, is nobody's work.
  return gate?.green ? champion : best?.status === 'INCOMPLETE' && !best.unit ? null : best;
}

function compareWork(a: Work, b: Work): number {
  const reach = ({ gate, champion, best, failure }: Work): number =>
    [failure, best, champion, gate?.green].findLastIndex(Boolean);
  return reach(b) - reach(a) || (a.best && b.best ? compareFitness(a.best, b.best) : 0);
}
