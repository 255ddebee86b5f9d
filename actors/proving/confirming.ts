import * as z from 'zod';
import { type Finding, isUnsettled } from '../../machines/proving/findings.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { isGreen, rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { labelsFor } from '../prompts/answers.ts';
import { blindOrder, exhibitsText } from '../prompts/exhibits.ts';
import { findingsText } from '../prompts/findings.ts';
import { confirmationPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { shortHash } from '../records/hash.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import type { Score } from '../round/contest.ts';
import { checksKey } from './checker.ts';
import { reproducerCheck, trialOf } from './checks.ts';
import { CANNOT_RUN } from './reproducing.ts';
import type { ProvingTools } from './tools.ts';

export const untestedIn = ({ findings }: Pick<CodeTask, 'findings'>) =>
  findings.filter((finding) => isUnsettled(finding) && !finding.reproduced);

/** It passes every test, and at most some findings stand against it. */
export const passesTests = (score: Score): boolean => isGreen(score) || score.unmet !== undefined;

export const withUnmet = <Scored extends Score>(score: Scored, unmet: string[]): Scored =>
  unmet.length === 0 || !passesTests(score)
    ? score
    : {
        ...score,
        status: 'RED',
        reason: 'It passes the tests, but does not fix every reported defect.',
        unmet: [...(score.unmet ?? []), ...unmet],
      };

/** No test shows that a finding with no reproducer is fixed, so a judge reads each repair. Else the smallest would win. */
export async function confirmRepairs(
  { records, vault, checker, judge }: Pick<ProvingTools, 'records' | 'vault' | 'checker' | 'judge'>,
  { key, place, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const untested = untestedIn(task);
  const trees = blindOrder([...new Set(ranking.filter(passesTests).flatMap(({ candidate }) => candidate ?? []))]);
  if (untested.length === 0 || trees.length === 0) return ranking;

  const packet = packetOf(records, task.contractRef, place);
  const layout = layoutOf(packet.contract, task.start ?? undefined);
  /** A script that could not run may have lacked only the fix. If a repair passes it, so must the others. */
  async function treesFailing({ id }: Finding): Promise<string[]> {
    const { script, flaw } = records.get('finding', id);
    if (!script || flaw !== CANNOT_RUN) return [];
    const runs = await Promise.all(
      trees.map((tree) =>
        checker.run(
          trialOf(packet.contract, `${checksKey(key, tree)}/doubtful`, tree, [reproducerCheck(packet.plan, script)]),
          scope,
        ),
      ),
    );
    return runs.some(isGreen) ? trees.filter((_, index) => runs[index]?.status !== 'GREEN') : [];
  }
  const failing = await Promise.all(untested.map(treesFailing));
  const labels = labelsFor(trees.length);
  const ids = untested.map(({ id }) => id);
  const verdict = z.union([z.enum(['fixed', 'not-fixed']), z.array(z.enum(ids.map(shortHash)))]);
  const schema = z.strictObject(Object.fromEntries(labels.map((label) => [label, verdict])));
  const prompt = confirmationPrompt(
    packet,
    section('The defects', findingsText(records, packet, untested)),
    await exhibitsText(vault, layout.tree, trees),
  );
  const question = { key: `${key}/confirmation`, place, prompt, schema, layout, exhibits: trees };
  const { answer, settle } = await judge({ name: 'confirmation', ...question, enclosures: packet.enclosures }, scope);
  settle();
  function unfixedBy({ candidate }: UnitResult): string[] {
    const fixed = answer?.[labels[trees.indexOf(candidate ?? '')] ?? ''];
    return ids.filter(
      (id, index) =>
        failing[index]?.includes(candidate ?? '') ||
        (Array.isArray(fixed) ? !fixed.includes(shortHash(id)) : fixed !== 'fixed'),
    );
  }
  return rankResults(
    ranking.map((result) => withUnmet(result, unfixedBy(result))),
    false,
  );
}
