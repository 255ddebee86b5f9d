import * as z from 'zod';
import type { CodeTask } from '../../machines/proving/task.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { findingsText } from '../prompts/findings.ts';
import { outputText } from '../prompts/history.ts';
import { supersededPrompt } from '../prompts/judges.ts';
import { section } from '../prompts/markdown.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import { checksKey, failedRunOf, readFailure } from './checker.ts';
import type { ProvingTools } from './tools.ts';

/**
 * A later phase may rightly change what an earlier reproducer leans on. When a whole repair round fails at one, the judge
 * can retire it. Gives whether it did.
 */
export async function retireSuperseded(
  { records, evidence, outcomes, judge, announce, steering }: Omit<ProvingTools, 'checker' | 'vault'>,
  { key, place, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<boolean> {
  const packet = packetOf(records, task.contractRef, place);
  const top = ranking.find(({ candidate }) => candidate)?.candidate;
  const failed = top ? readFailure(evidence, checksKey(key, top)) : failedRunOf(evidence, task.failure);
  const check = failed?.result.check;
  const finding = packet.contract.proven?.find(({ id }) => records.get('finding', id).reproducer === check?.command);
  if (!failed || !check || !finding || steering.dismissesCheck(check)) return false;

  const evidenceText = section(
    'The defect',
    findingsText(records, packet, [finding]),
    'On the work in your folder:',
    outputText(failed.result, 0.25),
  );
  const schema = z.strictObject({ verdict: z.enum(['defect-is-back', 'superseded']), reason: z.string().max(2000) });
  const layout = layoutOf(packet.contract, failed.trial.tree);
  const question = { key: `${key}/cause`, place, prompt: supersededPrompt(packet, evidenceText), schema, layout };
  const { answer, settle } = await judge({ name: 'cause', ...question, enclosures: packet.enclosures }, scope);
  settle();
  if (answer?.verdict !== 'superseded') return false;
  outcomes.retire(check);
  const { title } = records.get('finding', finding.id);
  announce({
    type: 'campaign.noted',
    place,
    message: `The reproducer of "${title}" has left the gate. ${answer.reason}`,
  });
  return true;
}
