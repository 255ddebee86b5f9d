import type { Unchanged } from '../../machines/commander/carried-work.ts';
import type { KeptSquad } from '../../machines/commander/kept-work.ts';
import { hasGreen, isSound } from '../../machines/proving/work.ts';
import type { RoundOutcome } from '../../machines/round/spec.ts';
import type { Rescoring } from './open-steps.ts';

/** A lineage whose candidates have been scored again. */
export interface ScoredSquad {
  squad: KeptSquad;
  rescoring: Rescoring;
  outcome: RoundOutcome;
  unchanged: Unchanged & { brief: boolean };
}

const hasTurnedGreen = ({ squad, outcome }: ScoredSquad): boolean =>
  hasGreen(outcome) && !isSound((squad.blocked ?? squad).progress);

/** It was blocked, and the edit has done nothing for it. So it is graded as before, and lifts no stop-guard. */
export const isHeld = (scored: ScoredSquad): boolean =>
  scored.unchanged.task && scored.squad.blocked !== undefined && !hasTurnedGreen(scored);

/** Beside a lineage that passes, no fleet is paid for one that does not, unless the edit left the contest as it was. */
export function squadsThatGoOn(scored: ScoredSquad[], underWay: KeptSquad[], unchanged: Unchanged): ScoredSquad[] {
  const earlier = scored.filter(({ squad }) => underWay.includes(squad));
  const isAsBefore = unchanged.task && !earlier.some(hasTurnedGreen);
  const passing = scored.filter((it) => hasGreen(it.outcome) && !isHeld(it));
  const isDecided = passing.some(({ squad }) => !isAsBefore || squad.progress.step === 'report');
  return scored.filter((it) =>
    isHeld(it) ? !isDecided : passing.length === 0 || passing.includes(it) || (isAsBefore && earlier.includes(it)),
  );
}
