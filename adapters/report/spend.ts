import type { SeatedFleet } from '../../machines/round/seating.ts';
import { type Chapter, roundsOf } from './history.ts';
import { modelIn } from './round-log.ts';

export interface RoleSpend {
  calls: number;
  tokens: number;
}

/** By role. A round's calls count from its start, as the budget counts them. */
export function spendOf(chapters: Chapter[], fleet: SeatedFleet | null): Map<string, RoleSpend> {
  const units = (['lead', 'breadth'] as const).map((tier) => `${modelIn(fleet, tier)} units`);
  const roles = new Map([...units, 'Supervisors', 'Commander'].map((role) => [role, { calls: 0, tokens: 0 }]));
  const add = (role: string, { calls, tokens }: RoleSpend): void => {
    const spend = roles.get(role) as RoleSpend;
    spend.calls += calls;
    spend.tokens += tokens;
  };
  for (const chapter of chapters) {
    for (const { lineage, decisions } of chapter.lanes.values()) add(lineage ? 'Supervisors' : 'Commander', decisions);
    for (const { units } of roundsOf(chapter))
      for (const { model, tokens } of units.values()) add(`${model} units`, { calls: 1, tokens });
  }
  return roles;
}

export const totalOf = (roles: Map<string, RoleSpend>): RoleSpend =>
  [...roles.values()].reduce((a, b) => ({ calls: a.calls + b.calls, tokens: a.tokens + b.tokens }));
