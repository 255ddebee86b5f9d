import type { ErrorCode } from './errors.ts';
import type { Place, RoundKind, UnitResult } from './round/result.ts';
import type { RosterName } from './round/roster.ts';
import type { Tally } from './round/tally.ts';
import type { Step } from './supervisor/steps.ts';

/** An event as it is stored and delivered, with its time in epoch milliseconds. */
export type Timed<Event> = Event & { time: number };

/** `round` is the round's key, which is also its evidence folder, relative to the state folder. */
export type RoundEvent =
  | { type: 'round.started'; round: string; kind: RoundKind; place: Place; roster: RosterName }
  | { type: 'round.deadline'; round: string; at: number | null }
  | { type: 'round.armed'; round: string; unit: string; at: number; warnAt: number; cullAt: number }
  | { type: 'round.warned'; round: string }
  | { type: 'round.cut'; round: string; cause: 'culled' | 'timeout'; units: string[] }
  /** `ranking` is best first, and has each unit's final status. `champion` is a unit. */
  | { type: 'round.ended'; round: string; ranking: UnitResult[]; champion: string | null }
  | { type: 'unit.started'; round: string; unit: string; at: number }
  | { type: 'unit.held'; round: string; unit: string }
  /** `dropped` lists changed paths that were left out of the candidate. `oversized` means past 200k tokens. */
  | {
      type: 'unit.returned';
      round: string;
      unit: string;
      at: number;
      tokens: number;
      oversized: boolean;
      dropped: string[];
    }
  | ({ type: 'unit.scored'; round: string } & UnitResult)
  | { type: 'backend.held'; model: string; until: number | null; message: string }
  | { type: 'backend.released'; model: string };

export type FindingOutcome = 'not-reproduced' | 'rebutted' | 'repaired';
export type SquadStatus = 'complete' | 'blocked' | 'cut' | 'handed-over' | 'culled';
export type Grant = 'commit' | 'tag' | 'push';

export type CampaignStatus =
  | 'complete'
  | 'not-achieved'
  | 'awaiting-approval'
  | 'pending-checkpoint'
  | 'window-spent'
  | 'deferred'
  | 'paused'
  | 'stopped'
  | 'detached'
  | 'refused'
  | 'failed';

export interface PhaseOutline {
  id: string;
  objective: string;
  lineages: string[];
}

export interface WorstCase {
  calls: number;
  /** The calls of a campaign in which nothing needs repair. */
  cleanCalls: number;
  hours: number;
  diskBytes: number;
}

/** Paths in events (`log`, `patch`, `report`) are relative to the state folder. */
export type CampaignEvent =
  | RoundEvent
  | {
      type: 'campaign.started';
      resumed: boolean;
      repo: string;
      state: string;
      base: string;
      grants: Grant[];
      sandbox: boolean;
    }
  /** Sent again whenever the unstarted rest of the plan changes. */
  | {
      type: 'campaign.planned';
      name: string;
      mission: string;
      phases: PhaseOutline[];
      commands: string[];
      worstCase: WorstCase;
    }
  | { type: 'campaign.noted'; place?: Place; message: string }
  | { type: 'campaign.finalizing' }
  | { type: 'campaign.ended'; status: CampaignStatus; message: string; state: string | null; code?: ErrorCode }
  | { type: 'phase.started'; phase: string; input: string }
  | { type: 'wave.started'; phase: string; lineages: string[] }
  | { type: 'squad.started'; place: Place }
  | { type: 'squad.step'; place: Place; step: Step }
  | { type: 'squad.ended'; place: Place; status: SquadStatus; reason: string; report: string | null }
  /** An SL (with a lineage) or the CMDR was asked something. */
  | { type: 'decision.made'; place: Place; question: string; tokens: number }
  /** An SL chose its champion, or the CMDR (no lineage in `place`) the phase's winner. `from` is a unit or a lineage. */
  | {
      type: 'winner.chosen';
      place: Place;
      from: string;
      candidate: string;
      reason: string;
      override: boolean;
      patch: string;
    }
  | { type: 'finalist.disqualified'; phase: string; lineage: string; reason: string }
  | {
      type: 'gate.ran';
      place: Place;
      purpose: 'baseline' | 'local' | 'retest' | 'phase' | 'final';
      green: boolean;
      tally: Tally | null;
      reason: string;
      log: string;
    }
  | {
      type: 'finding.raised';
      place: Place;
      finding: string;
      title: string;
      detail: string;
      path: string;
      line: number;
      reproducer: string | null;
    }
  | { type: 'finding.settled'; place: Place; finding: string; outcome: FindingOutcome; reason: string }
  | { type: 'arm.settled'; arm: string; grade: string; decision: string; generation: number; reason: string }
  /** `phase` is null for the final checkpoint. */
  | {
      type: 'checkpoint.created';
      phase: string | null;
      commit: string;
      branch: string;
      tag: string | null;
      tally: Tally | null;
      patch: string;
    }
  | { type: 'checkpoint.pushed'; remote: string };
