import { spentBudget } from '../../machines/commander/budget.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { Limits } from '../../machines/commander/plan.ts';
import { isWithin } from '../../machines/paths.ts';
import { ROSTERS } from '../../machines/round/roster.ts';
import type { RoundSpec, SpentBudget } from '../../machines/round/spec.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Clock } from '../ports/clock.ts';
import type { CampaignExtras } from '../records/settings.ts';

/** Keeps the spend in the extras that are stored with each snapshot. */
export interface Meter {
  limits(): Limits;
  /** Books a round's calls before it starts, so that squads side by side cannot overspend together. `reserve` has to remain of the total. */
  admit(spec: RoundSpec, reserve: number): SpentBudget | null;
  count(event: CampaignEvent): void;
  /** Fixes the default total of calls, once. */
  boundCalls(byDefault: number): void;
  openWindowIfSpent(wasSpent: boolean): void;
}

export function createMeter(extras: CampaignExtras, clock: Clock): Meter {
  const { spend, settings } = extras;
  const limits = (): Limits => {
    const chosen = { ...settings.project.limits, ...settings.choices.budgets };
    return { ...chosen, calls: chosen.calls ?? extras.defaultCalls ?? undefined };
  };
  return {
    limits,
    admit({ roster }, reserve) {
      const calls = ROSTERS[roster].length;
      const spent = spentBudget({ ...spend, calls: spend.calls + reserve }, limits(), calls, clock.now());
      if (spent) return spent;
      if (spend.window.calls === 0) spend.window.openedAt = clock.now();
      spend.calls += calls;
      spend.window.calls += calls;
      return null;
    },
    count(event) {
      if (event.type !== 'call.ended') return;
      spend.tokens += event.tokens;
      if (isWithin(event.call, STATE_FOLDER.probes.name)) extras.probeTokens = (extras.probeTokens ?? 0) + event.tokens;
    },
    boundCalls(byDefault) {
      extras.defaultCalls ??= byDefault;
    },
    openWindowIfSpent(wasSpent) {
      const { window } = limits();
      if (wasSpent || spentBudget(spend, { window }, 0, clock.now())) spend.window.calls = 0;
    },
  };
}
