import { crown, NO_WORK } from '../proving/work.ts';
import { type Barrier, barrierOf } from './context.ts';
import type { OpenedReplay } from './protocol.ts';

/** A clean replay is the champion, and has only its gate to pass. One with conflicts is where a fleet starts, and the advisors review what it makes. */
export function barrierOfReplay({ phase, tree, hasConflicts }: OpenedReplay): Barrier {
  const merged = { tree, round: '', unit: '', tally: null };
  const start = hasConflicts
    ? { work: { ...NO_WORK, best: { ...merged, status: 'INCOMPLETE' } as const }, synthesis: [] }
    : { work: { ...NO_WORK, ...crown({ ...merged, status: 'GREEN' }) } };
  return { ...barrierOf({ ...phase, wantsAdvisors: hasConflicts }), ...start };
}
