import * as z from 'zod';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isUnsettled } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import { labelsFor } from '../contests/answers.ts';
import { blindOrder, exhibitsText } from '../contests/exhibits.ts';
import type { EffectScope } from '../host/effects.ts';
import { confirmationPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { decide } from './decide.ts';
import { findingsText, packetOf } from './packet.ts';
import type { Resources } from './resources.ts';

/** No test shows that a finding with no reproducer is fixed, so a judge reads each repair. Else the smallest would win. */
export async function confirmRepairs(
  resources: Resources,
  { key, place, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const untested = task.findings.filter((finding) => isUnsettled(finding) && !finding.reproduced);
  const trees = blindOrder([...new Set(ranking.filter(isGreen).flatMap(({ candidate }) => candidate ?? []))]);
  if (untested.length === 0 || trees.length === 0) return ranking;

  const packet = packetOf(resources, task.contractRef, place);
  const { input, without } = packet.contract;
  const tree = task.start ?? input;
  const labels = labelsFor(trees.length);
  const schema = z.strictObject(Object.fromEntries(labels.map((label) => [label, z.enum(['fixed', 'not-fixed'])])));
  const prompt = confirmationPrompt(
    packet,
    section('The defects', findingsText(resources, untested)),
    await exhibitsText(resources, tree, trees),
  );
  const question = {
    key: `${key}/confirmation`,
    place,
    prompt,
    schema,
    layout: { input, tree, without },
    exhibits: trees,
  };
  const { answer, settle } = await decide(resources, { name: 'confirmation', ...question }, scope);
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
