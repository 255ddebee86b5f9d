import { needsNoRepair, workWithout } from '../proving/dismissals.ts';
import { type Candidate, crown } from '../proving/work.ts';
import type { Progress } from './progress.ts';

export function progressWithout(progress: Progress, dismissed: string[]): Progress {
  const after = workWithout(withBarLifted(progress, dismissed), dismissed);
  const isReprieved = needsNoRepair(after) && !needsNoRepair(progress);
  return isReprieved ? { ...after, isDiagnosed: false, isReprieved } : after;
}

/** A candidate that passed its fitness, and then failed only a dismissed reproducer, goes on to the gate. */
function withBarLifted(progress: Progress, dismissed: string[]): Progress {
  const { step, champion, best } = progress;
  if (step !== 'score' || champion || !best || best.wasCut || !dismissed.includes(best.barredBy as string))
    return progress;
  const finalist: Candidate = { ...best, status: 'GREEN', gatePassed: undefined, barredBy: undefined };
  return { ...progress, ...crown(finalist), finalists: [finalist] };
}
