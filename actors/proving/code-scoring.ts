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

export function checksOf(records: Records, { contractRef, gated, findings, counted, start }: CodeTask): Check[] {
  const { contract: stored, plan } = packetOf(records, contractRef, { generation: 0 });
  const contract = {
    ...stored,
    fitness: { ...stored.fitness, expect: { format: counted, ...stored.fitness.expect } },
  };
  return [
    ...(gated || contract.demand ? wholeGate(contract) : [contract.fitness]),
    ...lastingChecks(records, plan, findings, start ?? contract.input),
  ];
}

/** Every reproducer that is still owed runs, so that a candidate gets credit for each that it meets. */
export async function scoreCode(
  tools: ProvingTools,
  { key, task }: RoundSpec<CodeTask>,
  candidate: string,
  scope: EffectScope,
): Promise<Score> {
  const { records, vault, checker } = tools;
  const { contract, plan } = packetOf(records, task.contractRef, { generation: 0 });
  const findings = task.findings.filter(isProven);
  const tested = await scoreWithoutByproducts(vault, contract, candidate, (tree, watched, isDoubtful) => {
    const checks = checksOf(records, { ...task, findings, gated: task.gated || isDoubtful });
    const stage = task.gated ? 'gate' : 'scoring';
    return prove(tools, { contract, key: checksKey(key, tree), tree, checks, stage, watched }, scope);
  });
  const tree = tested.trimmed?.candidate ?? candidate;
  const owed = task.findings.filter((finding) => isUnsettled(finding) && finding.reproduced);
  if (!isGreen(tested) && tested.status !== 'RED') return tested;
  // A red tree keeps the failure of its tests, for the next repair to be shown.
  const folder = isGreen(tested) ? checksKey(key, tree) : `${checksKey(key, tree)}/owed`;
  const unmet: string[] = [];
  for (const finding of owed) {
    const trial = trialOf(contract, folder, tree, reproducerChecks(records, plan, [finding]));
    if (!isGreen(await checker.run(trial, scope))) unmet.push(finding.id);
  }
  return !isGreen(tested) && unmet.length < owed.length ? { ...tested, isNearMiss: true } : withUnmet(tested, unmet);
}
