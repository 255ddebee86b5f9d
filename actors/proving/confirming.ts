import * as z from 'zod';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isUnsettled } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { labelsFor } from '../prompts/answers.ts';
import { blindOrder, exhibitsText } from '../prompts/exhibits.ts';
import { findingsText } from '../prompts/history.ts';
import { confirmationPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import type { ProvingTools } from './tools.ts';

/** No test shows that a finding with no reproducer is fixed, so a judge reads each repair. Else the smallest would win. */
export async function confirmRepairs(
  { records, vault, judge }: Pick<ProvingTools, 'records' | 'vault' | 'judge'>,
  { key, place, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const untested = task.findings.filter((finding) => isUnsettled(finding) && !finding.reproduced);
  const trees = blindOrder([...new Set(ranking.filter(isGreen).flatMap(({ candidate }) => candidate ?? []))]);
  if (untested.length === 0 || trees.length === 0) return ranking;

  const packet = packetOf(records, task.contractRef, place);
  const layout = layoutOf(packet.contract, task.start ?? undefined);
  const labels = labelsFor(trees.length);
  const schema = z.strictObject(Object.fromEntries(labels.map((label) => [label, z.enum(['fixed', 'not-fixed'])])));
  const prompt = confirmationPrompt(
    packet,
    section('The defects', findingsText(records, untested)),
    await exhibitsText(vault, layout.tree, trees),
  );
  const question = { key: `${key}/confirmation`, place, prompt, schema, layout, exhibits: trees };
  const { answer, settle } = await judge({ name: 'confirmation', ...question }, scope);
  settle();
  const isFixed = (result: UnitResult): boolean =>
    isGreen(result) && answer?.[labels[trees.indexOf(result.candidate ?? '')] ?? ''] === 'fixed';
  const reason = 'It passes the tests, but does not fix the reported defects.';
  const others = ranking.filter((result) => !isFixed(result));
  return [
    ...ranking.filter(isFixed),
    ...others.map((result): UnitResult => (isGreen(result) ? { ...result, status: 'RED', reason } : result)),
  ];
}
