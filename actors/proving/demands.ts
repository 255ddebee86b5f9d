import * as z from 'zod';
import type { CodeTask } from '../../machines/proving/task.ts';
import { rankResults } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { blindOrder, exhibitsText, lettered } from '../prompts/exhibits.ts';
import { demandPrompt } from '../prompts/judges.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import { oneLine } from '../text/plain-text.ts';
import { passesTests } from './confirming.ts';
import type { ProvingTools } from './tools.ts';

const ruling = z.strictObject({ verdict: z.enum(['met', 'not-met']), reason: z.string().max(2000) });

/** The tests of a revision or a replay are green whether or not it was done, so a judge reads each candidate that passes them. */
export async function confirmDemand(
  { records, vault, judge }: Pick<ProvingTools, 'records' | 'vault' | 'judge'>,
  { key, place, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<UnitResult[]> {
  const packet = packetOf(records, task.contractRef, place);
  const passing = ranking.filter(passesTests);
  if (!packet.contract.demand || passing.length === 0) return ranking;

  const exhibits = lettered(blindOrder([...new Set(passing.flatMap(({ candidate }) => candidate ?? []))]));
  const layout = layoutOf(packet.contract);
  const schema = z.strictObject(Object.fromEntries(exhibits.map(({ name }) => [name, ruling])));
  const prompt = demandPrompt(packet, await exhibitsText(vault, layout.tree, exhibits));
  const question = { key: `${key}/demand`, place, prompt, schema, layout, exhibits, enclosures: packet.enclosures };
  const { answer, settle } = await judge({ name: 'confirmation', ...question }, scope);
  settle();
  function judged(result: UnitResult): UnitResult {
    const given = answer?.[exhibits.find(({ tree }) => tree === result.candidate)?.name ?? ''];
    if (!passing.includes(result) || given?.verdict === 'met') return result;
    const reason = given
      ? `It passes the tests, but a judge found that it is not what was asked: ${oneLine(given.reason, 600)}`
      : 'It passes the tests, but no judge confirmed that it is what was asked.';
    return { ...result, status: 'RED', reason, unmet: undefined };
  }
  return rankResults(ranking.map(judged), false);
}
