import type { SeatedFleet } from '../../machines/round/seating.ts';
import type { Amount, Spending } from '../../machines/round/spend.ts';
import { grouped } from '../text/figures.ts';
import { moneyText, partialNote } from '../text/money.ts';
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

/** No call takes no tokens, so a sum of none is a program that does not count them. */
export const tokensText = ({ calls, tokens }: RoleSpend): string =>
  calls > 0 && tokens === 0 ? 'not reported' : grouped(tokens);

/** The table by model, with a column of money only where some is known. `name` makes a model's name safe to show. */
export function modelTable(spend: Spending, name = (model: string): string => model) {
  const hasMoney = spend.dollars !== null;
  const row = (title: string, amount: Amount): string[] => [
    title,
    grouped(amount.calls),
    tokensText(amount),
    ...(hasMoney ? [moneyText(amount) || 'not known'] : []),
  ];
  const models = spend.models.toSorted((a, b) => b.tokens - a.tokens).map((each) => row(name(each.model), each));
  return {
    heads: ['Model', 'Calls', 'Tokens', ...(hasMoney ? ['Cost'] : [])],
    rows: models.length > 0 ? [...models, row('All models', spend)] : [],
    note: `${partialNote(spend)} The figures by role leave out probes, and the tokens of calls that were cut off.`.trim(),
  };
}
