import { isProven, isUnsettled } from '../../machines/proving/findings.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check } from '../ports/worker.ts';
import { packetOf } from '../records/packet.ts';
import type { Records } from '../records/records.ts';
import type { Score } from '../round/contest.ts';
import { scoreWithoutByproducts } from './byproducts.ts';
import { checksKey } from './checker.ts';
import { lastingChecks, reproducerChecks, trialOf, wholeGate } from './checks.ts';
import { withUnmet } from './confirming.ts';
import { prove } from './proof.ts';
import type { ProvingTools } from './tools.ts';

/**
 * The round changes a champion that passes the gate, so the gate is not what it has to mend. Its candidates are scored
 * by the fitness and the reproducers, and only those that could win go through the rest as it closes.
 */
export const defersGate = ({ gated, isOpen, failure }: CodeTask): boolean => gated && isOpen === false && !failure;

export function checksOf(
  records: Records,
  { contractRef, gated, findings, counted, start }: CodeTask,
  isDeferred = false,
): Check[] {
  const { contract: stored, plan } = packetOf(records, contractRef, { generation: 0 });
  const contract = {
    ...stored,
    fitness: { ...stored.fitness, expect: { format: counted, ...stored.fitness.expect } },
  };
  const reproducers = isDeferred ? contract.gate.filter(({ isReproducer }) => isReproducer) : [];
  return [
    ...(gated || contract.demand ? wholeGate(contract) : [contract.fitness, ...reproducers]),
    ...lastingChecks(records, plan, findings, start ?? contract.input),
  ];
}

export const owedIn = ({ findings }: Pick<CodeTask, 'findings'>) =>
  findings.filter((finding) => isUnsettled(finding) && finding.reproduced);

/** Every reproducer that is still owed runs, so that a candidate gets credit for each that it meets. */
export async function scoreCode(
  tools: ProvingTools,
  { key, task }: RoundSpec<CodeTask>,
  candidate: string,
  scope: EffectScope,
  isDeferred = false,
): Promise<Score> {
  const { records, vault, checker, outcomes } = tools;
  const { contract, plan } = packetOf(records, task.contractRef, { generation: 0 });
  const findings = task.findings.filter(isProven);
  const isGated = task.gated && !isDeferred;
  const tested = await scoreWithoutByproducts(vault, contract, candidate, (tree, watched, isDoubtful) => {
    const checks = checksOf(records, { ...task, findings, gated: isGated || isDoubtful }, isDeferred);
    const stage = isGated ? 'gate' : 'scoring';
    return prove(tools, { contract, key: checksKey(key, tree), tree, checks, stage, watched }, scope);
  });
  const tree = tested.trimmed?.candidate ?? candidate;
  const owed = owedIn(task);
  if (!isGreen(tested) && tested.status !== 'RED') return tested;
  // A red tree keeps the failure of its tests, for the next repair to be shown.
  const folder = isGreen(tested) ? checksKey(key, tree) : `${checksKey(key, tree)}/owed`;
  const unmet: string[] = [];
  for (const finding of owed) {
    const trial = trialOf(contract, folder, tree, reproducerChecks(records, plan, [finding]));
    const run = await checker.run(trial, scope);
    // So that one which passed by luck is seen to be flaky at its next red run.
    outcomes.add(tree, run.check, folder, run);
    if (!isGreen(run)) unmet.push(finding.id);
  }
  return !isGreen(tested) && unmet.length < owed.length ? { ...tested, isNearMiss: true } : withUnmet(tested, unmet);
}
