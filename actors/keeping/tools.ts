import type { CampaignTask } from '../../machines/proving/task.ts';
import type { Models, Occupant } from '../../machines/round/roster.ts';
import type { Caller } from '../agents/caller.ts';
import type { Clock } from '../ports/clock.ts';
import type { Worker } from '../ports/worker.ts';
import type { Contest } from '../round/contest.ts';
import type { SquadTools } from '../supervisor/decisions.ts';

/** What it takes to finish a round, and to score its candidates, outside the round's machine. */
export interface KeepingTools extends SquadTools {
  worker: Pick<Worker, 'findAgent' | 'endAll'>;
  caller: Caller;
  clock: Clock;
  models: Models;
  judges: Record<'supervisor' | 'commander', Occupant>;
  contestOf(task: CampaignTask): Contest<CampaignTask>;
}
