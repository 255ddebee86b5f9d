import type { Place, RoundKind, UnitResult } from './result.ts';
import type { RosterName } from './roster.ts';
import type { SeatedFleet } from './seating.ts';

/** Why a provider refuses, where it is no usage limit. An overload is waited out, and spent credit waits for the user. */
export type Trouble = 'overloaded' | 'unpaid';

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
  /** Each run opens with this, unless its fleet is the standard one. */
  | { type: 'fleet.seated'; fleet: SeatedFleet }
  /** With no `trouble`, it is a usage limit. Only a seated model has a `program`. */
  | { type: 'backend.held'; model: string; program?: string; until: number | null; message: string; trouble?: Trouble }
  | { type: 'backend.released'; model: string; program?: string };
