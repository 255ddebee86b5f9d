import { lossesOf, quotingUnchanged } from '../../machines/overview/losses.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isGreen, rankResults, withBarsChecked } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { packetOf } from '../records/packet.ts';
import { defersGate, scoreCode } from './code-scoring.ts';
import { confirmRepairs, passesTests, untestedIn, withUnmet } from './confirming.ts';
import { confirmDemand } from './demands.ts';
import { screenWithoutDoubted } from './doubting.ts';
import { gateFinalists, goesToReviewers } from './finalists.ts';
import { lateFixesFirst } from './late-fixes.ts';
import { orderByAgreement } from './ordering.ts';
import { probeCandidates } from './probing.ts';
import { chooseAmongRepairs } from './repair-choice.ts';
import { retireSuperseded } from './superseded.ts';
import type { ProvingTools } from './tools.ts';

/** Takes the scores of a round of code to its final order, with the finalists first. */
export async function closeCodeRound(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  scored: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const { key, place, task } = spec;
  const packet = packetOf(tools.records, task.contractRef, place);
  const current = await withoutSuperseded(tools, spec, await withoutDismissed(tools, spec, scored, scope), scope);
  const tested = await judgeUnchanged(tools, spec, await confirmRepairs(tools, spec, current, scope), scope);
  const judged = await confirmDemand(tools, spec, tested, scope);
  const behaviours = await probeCandidates(tools, packet, key, judged, scope);
  const ordered = await orderByAgreement(tools.vault, task.start ?? packet.contract.input, judged, behaviours);
  const gated = (ranking: UnitResult[]) => gateFinalists(tools, spec, ranking, behaviours, scope);
  const screened = withBarsChecked(
    await screenWithoutDoubted(tools, spec, await lateFixesFirst(tools, spec, ordered, scope), gated, scope),
    spec.medianRule,
  );
  return goesToReviewers(spec) ? screened : chooseAmongRepairs(tools, spec, screened, scope);
}

/** A unit that changed nothing stands by the tree that it was given, which may meet what is owed by now. */
async function judgeUnchanged(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const { start } = spec.task;
  const idle = ranking.find(({ status }) => status === 'NO_OUTPUT');
  // A conflict with no markers may be right as Git left it.
  const mayStand = spec.kind === 'repair' || (spec.kind === 'integrate' && spec.task.isOpen);
  if (!start || !idle || !mayStand || ranking.some(isGreen)) return ranking;
  const untested = untestedIn(spec.task).map(({ id }) => id);
  const scored = withUnmet(await scoreCode(tools, spec, start, scope, defersGate(spec.task)), untested);
  if (!passesTests(scored)) return ranking;
  const { status, tally, unmet, trimmed } = scored;
  const reason = isGreen(scored) ? '' : quotingUnchanged(scored.reason, lossesOf([idle])[0]?.words ?? '');
  const judged = { ...idle, reason, status, tally, unmet, candidate: trimmed?.candidate ?? start };
  return rankResults(ranking.with(ranking.indexOf(idle), judged), false);
}

/** Once a reproducer has left the gate, what failed by it is scored again. */
async function withoutSuperseded(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  if (!spec.task.gated || ranking.some(passesTests) || !(await retireSuperseded(tools, spec, ranking, scope)))
    return ranking;
  return scoreAgain(tools, spec, ranking, scope);
}

/** The same for a finding that the user dismissed after a candidate had failed by it. */
async function withoutDismissed(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const failedBy = ranking.flatMap(({ unmet = [], barredBy }) => [...unmet, ...(barredBy ? [barredBy] : [])]);
  const isStale = [...new Set(failedBy)].some((id) => tools.steering.dismisses(tools.records.get('finding', id)));
  return isStale ? scoreAgain(tools, spec, ranking, scope) : ranking;
}

async function scoreAgain(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const rescored = ranking.map(async (result): Promise<UnitResult> => {
    if (!result.candidate || result.wasCut) return result;
    const { status, reason, tally, gatePassed, barredBy, unmet } = await scoreCode(
      tools,
      spec,
      result.candidate,
      scope,
      defersGate(spec.task),
    );
    return { ...result, status, reason, tally, gatePassed, barredBy, unmet };
  });
  return rankResults(await Promise.all(rescored), spec.medianRule);
}
