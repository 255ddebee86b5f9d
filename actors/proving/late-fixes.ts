import { mayBeFixedLate } from '../../machines/proving/findings.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { packetOf } from '../records/packet.ts';
import { checksKey } from './checker.ts';
import { reproducerCheck, trialOf } from './checks.ts';
import { passesTests } from './confirming.ts';
import type { ProvingTools } from './tools.ts';

/** A finding that was set aside blocks nothing, but a candidate that fixes it after all gets the credit, and goes first if it is green. */
export async function lateFixesFirst(
  { records, checker }: Pick<ProvingTools, 'records' | 'checker'>,
  { key, place, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const setAside = task.findings.filter(mayBeFixedLate);
  const trees = [...new Set(ranking.filter(passesTests).flatMap(({ candidate }) => candidate ?? []))];
  if (setAside.length === 0) return ranking;
  const { contract, plan } = packetOf(records, task.contractRef, place);
  async function countFixes(tree: string): Promise<[string, number]> {
    let fixes = 0;
    for (const { id } of setAside) {
      const check = reproducerCheck(plan, records.get('finding', id).reproducer ?? '');
      if (isGreen(await checker.run(trialOf(contract, `${checksKey(key, tree)}/owed`, tree, [check]), scope))) fixes++;
    }
    return [tree, fixes];
  }
  const counts = new Map(await Promise.all(trees.map(countFixes)));
  const leadOf = (result: UnitResult): number => (isGreen(result) && result.lateFixes) || 0;
  return ranking
    .map((result) => ({ ...result, lateFixes: counts.get(result.candidate ?? '') }))
    .sort((a, b) => leadOf(b) - leadOf(a));
}
