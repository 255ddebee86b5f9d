import type { OpenRound, OpenStep } from '../../machines/commander/kept-work.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import type { UnitReport } from '../../machines/round/protocol.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { ROSTERS, tierOf } from '../../machines/round/roster.ts';
import { attemptKey, readAttempts } from '../agents/attempts.ts';
import type { EffectScope } from '../host/effects.ts';
import type { PlacedOrder } from '../ports/worker.ts';
import { rankingKey, readRanking } from '../records/evidence.ts';
import { keepRanking } from '../round/round-files.ts';
import { runUnit } from '../round/unit.ts';
import type { KeepingTools } from './tools.ts';

type Return = Extract<UnitReport, { type: 'UNIT_RETURNED' }>;

const EDITED = { status: 'VOID', tally: null, candidate: null, lines: 0 } as const;

/**
 * Ends a round that an edit interrupted, once its running agents have finished. Code is frozen and left unscored, and no
 * unit starts on it. A review is closed only if it is still wanted, so its missing units are called.
 */
export async function closeOpenRound(tools: KeepingTools, open: OpenRound, scope: EffectScope): Promise<UnitResult[]> {
  const { evidence, worker, announce } = tools;
  const { key: round, roster } = open.spec;
  if (evidence.size(rankingKey(round)) !== undefined) return readRanking(evidence, round);
  const missing = ROSTERS[roster].filter(({ unit }) => !open.results.some((result) => result.unit === unit));
  const returns = await Promise.all(missing.map(({ unit }) => returnOf(tools, open, unit, scope)));
  const late = await Promise.all(returns.map((returned) => resultOf(tools, open, returned, scope)));
  const ranking = rankResults([...open.results, ...late], false);
  // A judge of the round may be asked the same again, once its candidates have been scored.
  for (const part of ['units', 'checks']) await worker.endAll(`${round}/${part}`);
  keepRanking(evidence, round, ranking);
  for (const { unit, at, tokens, dropped } of returns.filter(({ unit }) => open.units[unit] !== 'scoring'))
    announce({ type: 'unit.returned', round, unit, at, tokens, oversized: false, dropped });
  for (const result of late) announce({ type: 'unit.scored', round, ...result });
  announce({ type: 'round.ended', round, ranking, champion: ranking.find(isGreen)?.unit ?? null });
  return ranking;
}

/** Ends a step whose work no longer stands. Its agents are found first, so that what they had spent is counted. */
export async function endOpenStep(tools: KeepingTools, open: OpenStep): Promise<void> {
  if ('round' in open) {
    const { spec } = open.round;
    await Promise.all(ROSTERS[spec.roster].map(({ unit }) => findUnit(tools, spec, unit)));
    return tools.worker.endAll(spec.key);
  }
  const { key, place } = open.input;
  const seat = tools.judges[place.lineage === undefined ? 'commander' : 'supervisor'];
  await findLatest(tools, key, { role: 'judge', ...seat, layout: null });
  return tools.worker.endAll(key);
}

const findUnit = (tools: KeepingTools, spec: OpenRound['spec'], unit: string) =>
  findLatest(tools, `${spec.key}/units/${unit}`, {
    role: 'unit',
    ...tools.models[tierOf(spec.roster, unit)],
    ...tools.contestOf(spec.task).setting(spec),
  });

const findLatest = (
  { worker, evidence }: KeepingTools,
  call: string,
  order: Omit<PlacedOrder, 'key' | 'timeoutMs' | 'env'>,
) => worker.findAgent({ ...order, key: attemptKey(call, readAttempts(evidence, call)), timeoutMs: 0, env: {} });

async function returnOf(
  tools: KeepingTools,
  { spec, units }: OpenRound,
  unit: string,
  scope: EffectScope,
): Promise<Return> {
  const contest = tools.contestOf(spec.task);
  const mayStart = isReview(spec) && units[unit] !== 'scoring';
  if (!mayStart) await (await findUnit(tools, spec, unit))?.wait(scope.signal);
  const reports: UnitReport[] = [];
  const input = { spec, unit, ...(!mayStart && ({ cut: true, keepsWork: true } as const)) };
  await runUnit({ ...tools, contest }, input, (report) => reports.push(report), scope);
  return reports.at(-1) as Return;
}

async function resultOf(
  { contestOf }: KeepingTools,
  { spec }: OpenRound,
  { unit, entry, left }: Return,
  scope: EffectScope,
): Promise<UnitResult> {
  const reason = 'It is kept, to be scored under the edited plan.';
  if (left) return { unit, ...EDITED, ...left, reason, wasCut: true };
  if (!entry) return { unit, ...EDITED, reason: 'It had been stopped when the plan was edited.' };
  if ('failure' in entry) return { unit, ...EDITED, status: entry.failure, reason: entry.reason };
  const score = isReview(spec) && (await contestOf(spec.task).check(spec, unit, entry.candidate, scope));
  return { unit, ...EDITED, ...entry, reason, ...score };
}
