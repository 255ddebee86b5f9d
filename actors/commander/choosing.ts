import * as z from 'zod';
import type { Choice, FinalistsInput } from '../../machines/commander/protocol.ts';
import type { Finalist } from '../../machines/commander/wave.ts';
import { standingText } from '../../machines/overview/standing.ts';
import type { EffectScope } from '../host/effects.ts';
import { excerpt } from '../prompts/excerpt.ts';
import { differencesText, rivalsBeside } from '../prompts/exhibits.ts';
import { choicePrompt } from '../prompts/judges.ts';
import { bullets, paragraphs } from '../prompts/markdown.ts';
import { announceWinner } from '../proving/reviews.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { layoutOf, packetOf } from '../records/packet.ts';
import { woundsOf } from '../supervisor/squad-report.ts';

/** The commander compares at most this many finalists, the fittest. */
const MOST_COMPARED = 6;
const WOUNDS_LENGTH = 3000;

export async function chooseWinner(
  { records, evidence, vault, judge, announce }: Omit<ProvingTools, 'checker'>,
  { key, contractRef, place, finalists }: FinalistsInput,
  scope: EffectScope,
): Promise<Choice> {
  const packet = packetOf(records, contractRef, place);
  const { plan, phase, enclosures } = packet;
  const layout = layoutOf(packet.contract);
  const fittest = finalists[0] as Finalist;
  const crown = ({ lineage: from, champion: { tree: candidate } }: Finalist, reason: string): Promise<void> =>
    announceWinner(vault, announce, layout.input, { place, from, candidate, reason, override: false });

  const isAlone = finalists.every(({ champion }) => champion.tree === fittest.champion.tree);
  const isLastPhase = phase === plan.phases.at(-1);
  // With nothing to choose, the answer could only ask for a second look, and the advisors come next anyway.
  if (isAlone && (isLastPhase || phase?.advisors)) {
    await crown(fittest, 'There was one distinct finalist.');
    return { winner: fittest, synthesisRef: null, wantsAdvisors: false };
  }

  const compared = finalists.slice(0, isAlone ? 1 : MOST_COMPARED);
  const exhibits = compared.map(({ lineage: name, champion, reportRef }) => {
    const wounds = reportRef ? woundsOf({ records, evidence }, records.get('report', reportRef).progress) : [];
    const history = excerpt(enclosures, `candidates/${name}.txt`, bullets(wounds), WOUNDS_LENGTH);
    return { name, tree: champion.tree, caption: paragraphs(`It ${standingText(champion)}.`, history) };
  });
  const schema = z.strictObject({
    winner: z.enum(compared.map(({ lineage }) => lineage)),
    reason: z.string().max(2000),
    synthesis: z.string().max(8000).nullable().describe('Instructions for a synthesis, or null'),
    advisors: z.boolean(),
  });
  const prompt = choicePrompt(packet, { isAlone, isLastPhase }, await differencesText(vault, layout.input, exhibits));
  const { answer, settle } = await judge(
    { name: 'choice', key, place, prompt, schema, layout, exhibits, enclosures },
    scope,
  );
  const winner = compared.find(({ lineage }) => lineage === answer?.winner) ?? fittest;
  await crown(winner, answer?.reason ?? '');
  settle();
  const synthesis = answer?.synthesis?.trim();
  return {
    winner,
    synthesisRef: synthesis ? records.put('text', paragraphs(synthesis, namesText(winner, finalists))) : null,
    wantsAdvisors: answer?.advisors ?? true,
  };
}

/** The commander knows candidates by their lineages, and the units of a synthesis by letters. */
function namesText(winner: Finalist, finalists: Finalist[]): string {
  const others = finalists.filter((finalist) => finalist !== winner);
  const rivals = rivalsBeside(
    winner.champion.tree,
    others.map(({ champion }) => champion.tree),
  );
  const names = others.map(
    ({ lineage, champion }) =>
      `, "${lineage}" is candidate ${rivals.find(({ tree }) => tree === champion.tree)?.name} below`,
  );
  return `Here "${winner.lineage}" is the work in your folder${names.join('')}.`;
}
