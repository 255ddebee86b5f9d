import { isProven } from '../../machines/proving/findings.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { MOST_FINALISTS } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import { type Behaviours, disagreementsAmong } from '../../machines/selection/disagreements.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check } from '../ports/worker.ts';
import { packetOf } from '../records/packet.ts';
import type { Score } from '../round/contest.ts';
import { checksKey } from './checker.ts';
import { trialOf } from './checks.ts';
import { checksOf, defersGate, owedIn } from './code-scoring.ts';
import { passesTests } from './confirming.ts';
import { prove } from './proof.ts';
import { screenCandidates, screenEach, treesOf } from './screening.ts';
import type { ProvingTools } from './tools.ts';

export const goesToReviewers = ({ place, task }: RoundSpec<CodeTask>): boolean =>
  place.lineage !== undefined && task.isOpen !== false;

/**
 * Runs the whole gate on the candidates that could win, and puts those that pass first. In the last phase the final gate
 * comes next, so candidates that pass it too are preferred, if there are any.
 */
export async function gateFinalists(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  behaviours: Behaviours,
  scope: EffectScope,
): Promise<UnitResult[]> {
  const { records, checker } = tools;
  const { key, task } = spec;
  const { contract, plan } = packetOf(records, task.contractRef, { generation: 0 });
  const isDeferred = defersGate(task);
  const greens = treesOf(ranking.filter(isGreen));
  // With one candidate there is nothing to choose, and the squad's own gate comes next. Not so for a champion's rival.
  if (greens.length < 2 && !isDeferred) return ranking;
  const scoreOf = (tree: string) => ranking.find((result) => result.candidate === tree && passesTests(result));

  async function gate(tree: string): Promise<Score | undefined> {
    if (task.gated && !isDeferred) return undefined;
    const findings = isDeferred ? task.findings.filter(isProven) : task.findings;
    const checks = checksOf(records, { ...task, findings, gated: true });
    const run = await prove(
      tools,
      { contract, key: `${checksKey(key, tree)}/gate`, tree, checks, stage: 'gate' },
      scope,
    );
    if (isGreen(run)) return undefined;
    checker.remember(trialOf(contract, checksKey(key, tree), tree, []), run);
    const meetsOne = owedIn(task).some(({ id }) => !scoreOf(tree)?.unmet?.includes(id));
    return { ...run, ...(isDeferred && run.status === 'RED' && meetsOne && { isNearMiss: true }) };
  }

  const [finalGate] = contract.phase === plan.phases.at(-1)?.id && greens.length > 1 ? (contract.later ?? []) : [];
  async function bothGates(tree: string): Promise<Score | undefined> {
    const failure = await gate(tree);
    if (failure) return failure;
    const run = await checker.run(
      trialOf(contract, `${checksKey(key, tree)}/final`, tree, [finalGate as Check]),
      scope,
    );
    const reason = `The ${plan.finalGate === undefined ? 'suite' : 'final gate'} is red on it. ${run.reason}`;
    return isGreen(run) ? undefined : { status: 'RED', tally: scoreOf(tree)?.tally ?? null, reason };
  }

  // Among repairs that behave alike, nobody chooses: the first that passes wins.
  const isCompared = goesToReviewers(spec) || disagreementsAmong(behaviours, greens).length > 0;
  const wanted = isCompared ? MOST_FINALISTS : 1;
  const strict = finalGate && (await screenCandidates(ranking, behaviours, wanted, bothGates));
  if (strict?.some(isGreen)) return strict;
  const screened = await screenCandidates(ranking, behaviours, isDeferred ? wanted : MOST_FINALISTS, gate);
  // With no green one left, a repair of only some findings can win.
  return isDeferred && !screened.some(isGreen) ? screenEach(screened, gate) : screened;
}
