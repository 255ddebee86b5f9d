import * as z from 'zod';
import { standingText } from '../../machines/overview/standing.ts';
import type { Cost } from '../../machines/proving/setup.ts';
import type { Candidate } from '../../machines/proving/work.ts';
import { mergeRankings } from '../../machines/reviews/ballots.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { Progress } from '../../machines/supervisor/progress.ts';
import type { Brief, Diagnosis, Selection, SquadInput } from '../../machines/supervisor/setup.ts';
import type { EffectScope } from '../host/effects.ts';
import { type Comparison, labelsFor, type reconAnswer } from '../prompts/answers.ts';
import { excerpt } from '../prompts/excerpt.ts';
import { blindOrder, changeText, differencesText } from '../prompts/exhibits.ts';
import { frontierText, resultsText } from '../prompts/history.ts';
import { briefPrompt, diagnosisPrompt, selectionPrompt } from '../prompts/judges.ts';
import { bullets, clipped, paragraphs, section } from '../prompts/markdown.ts';
import { votesText } from '../prompts/votes.ts';
import { differencesAmong } from '../proving/differences.ts';
import { announceWinner, greenReviews } from '../proving/reviews.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { type EvidenceFolder, type PatchVault, readRanking } from '../records/evidence.ts';
import { layoutOf, type Packet, packetOf } from '../records/packet.ts';
import { withEarlierWords } from '../round/earlier-words.ts';
import { type Arms, armOf, frontierAt } from '../succession/succession-actor.ts';

const RECON_LENGTH = 30_000;
const guidance = z.string().max(8000);

export type SquadTools = ProvingTools & { arms: Arms };

export async function writeBrief(
  { records, evidence, vault, checker, judge, arms }: Omit<SquadTools, 'outcomes' | 'announce'>,
  { key, contractRef, place, progress }: SquadInput,
  scope: EffectScope,
): Promise<Brief> {
  const packet = packetOf(records, contractRef, place);
  const mayScout = progress.recon === null;
  const shown = [
    reconText(evidence, packet, progress),
    frontierText(await frontierAt(arms, place), place),
    await attemptText(vault, packet, progress),
    await checker.describe(progress.failure, scope),
  ];
  const schema = z.strictObject({ guidance, recon: mayScout ? guidance.nullable() : z.null() });
  const prompt = withEarlierWords(briefPrompt(packet, mayScout, ...shown), evidence, place);
  const layout = layoutOf(packet.contract, progress.best?.tree);
  const { answer, settle } = await judge(
    { name: 'brief', key, place, prompt, schema, layout, enclosures: packet.enclosures },
    scope,
  );
  const question = answer?.recon?.trim();
  return {
    guidanceRef: records.put('text', question || (answer?.guidance ?? '')),
    wantsRecon: Boolean(question),
    ...settle(),
  };
}

export async function diagnose(
  { records, evidence, vault, checker, judge, arms }: Omit<SquadTools, 'outcomes' | 'announce'>,
  { key, contractRef, place, progress }: SquadInput,
  scope: EffectScope,
): Promise<Diagnosis> {
  const packet = packetOf(records, contractRef, place);
  const rounds = progress.rounds
    .filter(({ kind }) => kind === 'generate' || kind === 'repair')
    .map((round) => round.key)
    .slice(-10);
  const schema = z.strictObject({
    decision: z.enum(['repair', 'blocked']),
    guidance: guidance.describe('The brief for the repair, or why none can succeed'),
    ruledOut: z.array(z.strictObject({ claim: z.string().max(500), round: z.enum(rounds) })).max(5),
  });
  const attempt = await attemptText(vault, packet, progress);
  const shown = [
    frontierText(await frontierAt(arms, place), place),
    attempt,
    await checker.describe(progress.failure, scope),
    refusalsText(evidence, progress),
  ];
  const repairsLeft = packet.plan.limits.repairs - progress.repairs;
  const question = diagnosisPrompt(packet, { repairsLeft, hasAttempt: attempt !== '' }, ...shown);
  const prompt = withEarlierWords(question, evidence, place);
  const layout = layoutOf(packet.contract, progress.best?.tree);
  const { answer, settle } = await judge(
    { name: 'diagnosis', key, place, prompt, schema, layout, enclosures: packet.enclosures },
    scope,
  );
  const ruledOutRefs = (answer?.ruledOut ?? []).map(({ claim, round }) => {
    const reference = records.put('run', { arm: armOf(place), round, results: readRanking(evidence, round) });
    return records.put('claim', { text: claim, reference });
  });
  const givesUp = answer?.decision === 'blocked' ? clipped(answer.guidance, 600) : null;
  return { guidanceRef: records.put('text', answer?.guidance ?? ''), givesUp, ruledOutRefs, ...settle() };
}

export async function selectChampion(
  { records, evidence, vault, judge, announce }: Omit<ProvingTools, 'checker'>,
  { key, contractRef, place, progress }: SquadInput,
  scope: EffectScope,
): Promise<Cost & Selection> {
  const packet = packetOf(records, contractRef, place);
  const layout = layoutOf(packet.contract);
  const { input } = layout;
  const trees = blindOrder(progress.finalists.map(({ tree }) => tree));
  const labels = labelsFor(trees.length);
  const finalistOf = (label: string): Candidate =>
    progress.finalists.find(({ tree }) => tree === trees[labels.indexOf(label)]) as Candidate;
  const byFitness = progress.finalists.map(({ tree }) => labels[trees.indexOf(tree)] as string);
  const reviews = greenReviews<Comparison>(evidence, progress.rounds.at(-1)?.key ?? '');
  const differences = differencesAmong(evidence, progress.finalists[0]?.round, trees);
  // What a candidate prints is evidence, where a ranking is an impression.
  const ranking = differences.byRulings(mergeRankings(byFitness, reviews), reviews);
  const ranked = ranking.map((name) => ({
    name,
    tree: finalistOf(name).tree,
    caption: `It ${standingText(finalistOf(name))}.`,
  }));
  const shown = [
    votesText(ranking, reviews),
    differences.text,
    section('What the reviewers ruled', bullets(differences.rulingsText(reviews))),
    refusalsText(evidence, progress),
    await differencesText(vault, input, ranked),
  ];
  const schema = z.strictObject({
    ...differences.field,
    winner: z.enum(ranking),
    reason: z.string().max(2000),
    integration: guidance.nullable().describe('Instructions for an integration round, or null'),
  });
  const prompt = selectionPrompt(packet, ...shown);
  const vet = async (given: z.infer<typeof schema>) => differences.contradiction(given);
  const { settle, ...last } = await judge(
    { name: 'selection', key, place, schema, prompt, layout, exhibits: trees, enclosures: packet.enclosures, vet },
    scope,
  );
  // An SL that keeps contradicting itself chooses nothing, and rules as one more reviewer.
  const answer = last.complaint ? undefined : last.answer;
  const ballots = [...reviews, last.answer];
  differences.announce(
    announce,
    place,
    labels.map((label) => finalistOf(label).unit),
    answer,
    ballots,
  );
  const winner = answer?.winner ?? (differences.byRulings(ranking, ballots)[0] as string);
  const champion = finalistOf(winner);
  const override = winner !== ranking[0];
  const reason =
    `${reviews.length} reviewers ranked units ${ranking.map((label) => finalistOf(label).unit).join(' > ')}. ${answer?.reason ?? ''}`.trim();
  await announceWinner(vault, announce, input, {
    place,
    from: champion.unit,
    candidate: champion.tree,
    reason,
    override,
  });
  return {
    champion,
    ranked: ranking.map(finalistOf),
    override,
    integrationRef: answer?.integration?.trim()
      ? records.put('text', paragraphs(answer.integration, `The work in your folder is candidate ${winner}.`))
      : null,
    ...settle(),
  };
}

async function attemptText(vault: PatchVault, packet: Packet, { best }: Progress): Promise<string> {
  const change = best && (await changeText(vault, packet, packet.contract.input, best.tree));
  return section('The best attempt so far, which is applied in your folder', change);
}

function reconText(evidence: EvidenceFolder, { enclosures }: Packet, { recon }: Progress): string {
  if (recon === null || recon === 'wanted') return '';
  const facts = greenReviews<z.infer<typeof reconAnswer>>(evidence, recon.round).flatMap((review) => review.facts);
  const distinct = [...new Set(facts.map(({ path, line, fact }) => `${path}:${line}: ${fact}`))];
  return section(
    'What reconnaissance found',
    excerpt(enclosures, 'facts.txt', bullets(distinct), RECON_LENGTH) || 'Nothing.',
  );
}

/** The latest answers that the task cannot be done as specified. */
function refusalsText(evidence: EvidenceFolder, { rounds }: Progress): string {
  const round = rounds.findLast(({ impossible }) => impossible.length > 0);
  const results = round ? readRanking(evidence, round.key) : [];
  const refusals = results.filter(({ status }) => status === 'IMPOSSIBLE');
  return section(
    'Units that say it cannot be done as specified',
    resultsText(refusals),
    refusals.length > 0 && results.some(isGreen) && 'Others in the same round were green.',
  );
}
