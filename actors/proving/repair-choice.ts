import * as z from 'zod';
import { isUnsettled } from '../../machines/proving/findings.ts';
import type { CodeTask } from '../../machines/proving/task.ts';
import { MOST_FINALISTS } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { labelsFor } from '../prompts/answers.ts';
import { exhibitsText } from '../prompts/exhibits.ts';
import { findingsText } from '../prompts/findings.ts';
import { repairChoicePrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import { differencesAmong } from './differences.ts';
import type { ProvingTools } from './tools.ts';

/** No fleet compares the repairs of a champion, so the judge reads the leading ones where they behave differently. */
export async function chooseAmongRepairs(
  { records, evidence, vault, judge, announce }: Omit<ProvingTools, 'checker' | 'outcomes'>,
  { key, place, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const greens = ranking.filter(isGreen);
  const trees = [...new Set(greens.flatMap(({ candidate }) => candidate ?? []))].slice(0, MOST_FINALISTS);
  const differences = differencesAmong(evidence, key, trees);
  if (differences.rows.length === 0) return ranking;

  const packet = packetOf(records, task.contractRef, place);
  const layout = layoutOf(packet.contract, task.start ?? undefined);
  const labels = labelsFor(trees.length);
  const schema = z.strictObject({ ...differences.field, winner: z.enum(labels) });
  const prompt = repairChoicePrompt(
    packet,
    section('The defects that they were to fix', findingsText(records, packet, task.findings.filter(isUnsettled))),
    differences.text,
    await exhibitsText(vault, layout.tree, trees),
  );
  const vet = async (given: { winner: string }) => differences.contradiction(given);
  const question = { key: `${key}/selection`, place, prompt, schema, layout, exhibits: trees, vet };
  const { answer, complaint, settle } = await judge(
    { name: 'selection', ...question, enclosures: packet.enclosures },
    scope,
  );
  const leaders = trees.map((tree) => greens.find(({ candidate }) => candidate === tree) as UnitResult);
  differences.announce(
    announce,
    place,
    leaders.map(({ unit }) => unit),
    answer,
  );
  settle();
  const [winner = 'A'] = answer && !complaint ? [answer.winner] : differences.byRulings(labels, [answer]);
  const chosen = leaders[labels.indexOf(winner)] as UnitResult;
  return [chosen, ...ranking.filter((result) => result !== chosen)];
}
