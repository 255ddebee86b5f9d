import { greatestGain } from '../../machines/proving/code-rounds.ts';
import { isUnsettled } from '../../machines/proving/findings.ts';
import type { ReconsiderInput } from '../../machines/proving/setup.ts';
import { findingsLeft, owedByRivals, type StandIn, type Stock } from '../../machines/proving/stand-ins.ts';
import { type CodeTask, codeTaskOf } from '../../machines/proving/task.ts';
import { candidateOf, isSound } from '../../machines/proving/work.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { scoreCode } from './code-scoring.ts';
import { confirmRepairs, passesTests, untestedIn } from './confirming.ts';
import { confirmDemand } from './demands.ts';
import { lateFixesFirst } from './late-fixes.ts';
import { mayReturn, type PaidRound, roundsWithLosers } from './losers.ts';
import { announceWinner } from './reviews.ts';
import type { ProvingTools } from './tools.ts';

/**
 * Before anything is given up, the trees that were paid for are tested again: a red run may have been bad luck, and a
 * champion may have had too much of the good kind. One that has been red needs five greens in a row, as anywhere.
 */
export async function reconsiderTrees(
  tools: ProvingTools,
  input: ReconsiderInput,
  scope: EffectScope,
): Promise<{ standIn: StandIn | null }> {
  const countUnsettled = ({ findings }: StandIn): number => findings.filter(isUnsettled).length;
  let standIn: StandIn | null = null;
  for await (const found of standIns(tools, input, scope)) {
    if (!standIn || countUnsettled(found) < countUnsettled(standIn)) standIn = found;
    if (countUnsettled(standIn) === 0) break;
  }
  if (standIn) await announceStandIn(tools, input, standIn);
  return { standIn };
}

/** Reports list the findings of the lineage that the commander chose last. */
async function announceStandIn(
  { records, vault, announce }: ProvingTools,
  { contractRef, place }: ReconsiderInput,
  { lineage: from, candidate: { tree: candidate, unit, round } }: StandIn,
): Promise<void> {
  const reason = `${round ? `The candidate of unit ${unit} in ${round}` : 'An earlier tree'} was tested again, and passes.`;
  if (!from || place.lineage) return announce({ type: 'campaign.noted', place, message: reason });
  const { input } = records.get('contract', contractRef);
  await announceWinner(vault, announce, input, { place, from, candidate, reason, override: false });
}

async function* standIns(tools: ProvingTools, given: ReconsiderInput, scope: EffectScope): AsyncGenerator<StandIn> {
  // A sound champion is not given up, so only its own repairs can do better.
  for (const [index, stock] of given.stocks.slice(0, isSound(given.work) ? 1 : undefined).entries()) {
    const input = { ...given, key: `${given.key}/${index + 1}` };
    yield* retestChampion(tools, input, stock, scope);
    yield* retestLosers(tools, input, stock, scope);
  }
}

async function* retestChampion(
  tools: ProvingTools,
  input: ReconsiderInput,
  stock: Stock,
  scope: EffectScope,
): AsyncGenerator<StandIn> {
  const { champion } = stock;
  if (!champion || isSound(input.work) || !mayReturn(tools, input, champion)) return;
  const spec = specOf(tools, input, stock, 'champion');
  const score = await scoreCode(tools, spec, champion.tree, scope);
  if (!passesTests(score) || score.trimmed) return;
  // Its champion is as it was, so a finding that no run can show stands as it stood.
  const untested = untestedIn(spec.task).map(({ id }) => id);
  const findings = findingsLeft(spec.task.findings, [...(score.unmet ?? []), ...untested]);
  yield { lineage: stock.lineage, candidate: champion, findings, isReviewed: true };
}

async function* retestLosers(
  tools: ProvingTools,
  input: ReconsiderInput,
  stock: Stock,
  scope: EffectScope,
): AsyncGenerator<StandIn> {
  const owing = { ...stock, findings: owedByRivals(stock.findings) };
  for (const [index, round] of roundsWithLosers(tools, input, stock).entries()) {
    const spec = specOf(tools, input, owing, `losers-${index + 1}`);
    const passing = await passingAgain(tools, spec, round, scope);
    const judged = await confirmDemand(tools, spec, await confirmRepairs(tools, spec, passing, scope), scope);
    const best = greatestGain(input.work, await lateFixesFirst(tools, spec, judged.filter(passesTests), scope));
    if (!best) continue;
    yield {
      lineage: stock.lineage,
      candidate: candidateOf(round.key, { ...best, status: 'GREEN' }),
      findings: findingsLeft(spec.task.findings, best.unmet),
      isReviewed: round.isReviewed,
    };
  }
}

/** The losers that pass every test now, with a total that would have counted in their round. */
async function passingAgain(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  { ranking, losers }: PaidRound,
  scope: EffectScope,
): Promise<UnitResult[]> {
  const rescored = await Promise.all(
    losers.map(async (tree): Promise<UnitResult> => {
      const { unit, lines } = ranking.find(({ candidate, wasCut }) => candidate === tree && !wasCut) as UnitResult;
      const { status, reason, tally, unmet, trimmed } = await scoreCode(tools, spec, tree, scope);
      return { unit, status, reason, tally, unmet, candidate: trimmed?.candidate ?? tree, lines };
    }),
  );
  const passing = rescored.filter(passesTests);
  const asIfGreen = ranking.map((old): UnitResult => {
    const now = passing.find(({ unit }) => unit === old.unit);
    return now ? { ...now, status: 'GREEN' } : old;
  });
  const counting = rankResults(asIfGreen, spec.medianRule).filter(isGreen);
  return counting.flatMap(({ unit }) => passing.filter((result) => result.unit === unit));
}

function specOf(
  { steering }: ProvingTools,
  { key, contractRef, place, work, clock, medianRule }: ReconsiderInput,
  { champion, findings }: Stock,
  name: string,
): RoundSpec<CodeTask> {
  const order = codeTaskOf({ ...work, findings: steering.current(findings) }, true) as CodeTask;
  const task = { ...order, contractRef, start: champion?.tree ?? null };
  return { key: `${key}/${name}`, kind: 'repair', place, roster: 'fleet', clock, medianRule, task };
}
