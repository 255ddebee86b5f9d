import type { Grant } from '../commander/choices.ts';
import type {
  CampaignEvent,
  CampaignStatus,
  MovedBase,
  NextStep,
  PhaseOutline,
  WorstCase,
} from '../commander/events.ts';
import type { LongJob } from '../commander/long-jobs.ts';
import type { ErrorCode } from '../errors.ts';
import type { Trouble } from '../round/events.ts';
import type { Place, RoundKind, UnitResult } from '../round/result.ts';
import type { SeatedFleet } from '../round/seating.ts';
import { NO_SPENDING, type Spending } from '../round/spend.ts';
import type { SquadStatus } from '../supervisor/progress.ts';
import type { Step } from '../supervisor/steps.ts';
import type { FindingOverview } from './findings.ts';

/** Where a campaign stands, as far as its events tell. Times are epoch milliseconds. */
export interface CampaignOverview {
  /** `crashed` cannot be told from events: only `readStatus` gives it. */
  status: CampaignStatus | 'running' | 'crashed';
  /** What its last run ended with. Empty while it runs. */
  message: string;
  /** Why its last run was refused or failed. */
  code: ErrorCode | null;
  /** What the user does to go on, if anything is left. */
  nextStep: NextStep | null;
  /** Where the branch that it started from was at its last ending, if that had moved. */
  baseMoved?: MovedBase;
  /** Null until there is a plan. */
  name: string | null;
  mission: string | null;
  repo: string | null;
  state: string | null;
  base: string | null;
  grants: Grant[];
  sandbox: boolean;
  /** The models that the user has seated. Null for the standard fleet. */
  fleet: SeatedFleet | null;
  startedAt: number | null;
  updatedAt: number | null;
  commands: string[];
  worstCase: WorstCase | null;
  phases: PhaseOverview[];
  /** Every phase is done, and the final gate and advisors have begun. */
  isFinalizing: boolean;
  checkpoints: CheckpointOverview[];
  /** Every finding, but those that were still open in work that lost. */
  findings: FindingOverview[];
  /** The user's notes, oldest first. */
  notes: { text: string; time: number }[];
  /** The squads of the latest phase, each in its latest generation. */
  squads: SquadOverview[];
  /** The commander's own latest round in this phase or in finalization. */
  round: RoundOverview | null;
  /** Calls of units, as the `calls` budget counts them. */
  calls: number;
  /** Calls of SLs and the CMDR. */
  decisions: number;
  /** As the `tokens` budget counts them: without probes, and without calls that were cut off. */
  tokens: number;
  /** Every paid call. */
  spend: Spending;
  /** The jobs that have been running for long. */
  jobs: LongJob[];
  /** Usage limits that launches are waiting for. */
  holds: Hold[];
}

export interface PhaseOverview extends PhaseOutline {
  status: 'pending' | 'running' | 'done';
  /** The lineage that the CMDR chose. */
  winner: string | null;
}

export type CheckpointOverview = Omit<Extract<CampaignEvent, { type: 'checkpoint.created' }>, 'type'> & {
  time: number;
};

export interface SquadOverview {
  lineage: string;
  generation: number;
  status: SquadStatus | 'queued' | 'running';
  step: Step | null;
  /** Why it ended. */
  reason: string;
  /** Its latest round. */
  round: RoundOverview | null;
}

export interface RoundOverview {
  /** Also its evidence folder, relative to the state folder. */
  key: string;
  kind: RoundKind;
  place: Place;
  /** `armed` means that a Sol has passed, so the deadline is the cull. */
  clock: 'open' | 'armed' | 'warned' | 'cut' | 'ended';
  deadline: number | null;
  units: UnitOverview[];
  champion: string | null;
}

export interface UnitOverview {
  unit: string;
  state: 'launching' | 'running' | 'held' | 'scoring' | 'done';
  result: UnitResult | null;
}

export interface Hold {
  model: string;
  /** Only a seated model has one. */
  program?: string;
  until: number | null;
  message: string;
  /** With none, it is a usage limit. */
  trouble?: Trouble;
}

export const EMPTY_OVERVIEW: CampaignOverview = {
  status: 'running',
  message: '',
  code: null,
  nextStep: null,
  name: null,
  mission: null,
  repo: null,
  state: null,
  base: null,
  grants: [],
  sandbox: true,
  fleet: null,
  startedAt: null,
  updatedAt: null,
  commands: [],
  worstCase: null,
  phases: [],
  isFinalizing: false,
  checkpoints: [],
  findings: [],
  notes: [],
  squads: [],
  round: null,
  calls: 0,
  decisions: 0,
  tokens: 0,
  spend: NO_SPENDING,
  jobs: [],
  holds: [],
};
