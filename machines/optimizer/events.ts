import type { CampaignEvent } from '../commander/events.ts';
import type { LongJobEvent } from '../commander/long-jobs.ts';
import type { RoundEvent } from '../round/events.ts';
import type { AttemptRecord } from './ledger.ts';

export type OptimizerEvent =
  | RoundEvent
  | LongJobEvent
  | { type: 'attempt.started'; iteration: number; budget: number; best: number }
  /** `subject` is `baseline`, or the unit whose candidate was measured. `value` is null when its metric failed. */
  | { type: 'sample.taken'; iteration: number; subject: string; value: number | null }
  | { type: 'attempt.recorded'; record: AttemptRecord }
  | Extract<CampaignEvent, { type: 'call.ended' | 'campaign.ended' }>;
