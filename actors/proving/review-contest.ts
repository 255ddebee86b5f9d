import * as z from 'zod';
import type { ReviewTask } from '../../machines/proving/task.ts';
import type { Place } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { TreeLayout } from '../ports/worker.ts';
import {
  type Citation,
  type Comparison,
  compareAnswer,
  comparison,
  labelsFor,
  reconAnswer,
  refuteAnswer,
  vetHarnessAnswer,
} from '../prompts/answers.ts';
import { blindOrder, changeText, differencesText, exhibitsOf, exhibitsText, lettered } from '../prompts/exhibits.ts';
import { settledText } from '../prompts/findings.ts';
import { comparePrompt, reconPrompt, refutePrompt, vetHarnessPrompt } from '../prompts/units.ts';
import { sharedDefectsIn } from '../prompts/votes.ts';
import { enclosedIn, keepEnclosures } from '../records/enclosures.ts';
import { sha256 } from '../records/hash.ts';
import { latestRound } from '../records/latest-round.ts';
import { layoutOf, type Packet, packetOf, textOf } from '../records/packet.ts';
import { type Contest, failed } from '../round/contest.ts';
import { type Differences, differencesAmong } from './differences.ts';
import { retestEarly } from './early-retest.ts';
import type { ProofTools } from './proof.ts';
import { brokenCitation, greenReviews, reviewKey } from './reviews.ts';
import type { ProvingTools } from './tools.ts';

export const OFF_SCHEMA = 'Its answer did not fit the schema, twice.';

/** A review is green when it fits its schema and its citations resolve. */
export function createReviewContest(tools: ProofTools & Pick<ProvingTools, 'evidence'>): Contest<ReviewTask> {
  const { records, evidence, vault } = tools;

  function reviewedIn(task: ReviewTask): TreeLayout {
    const contract = records.get('contract', task.contractRef);
    const { input, reviewInput, without } = contract;
    if (task.type !== 'refute') return layoutOf(contract);
    return layoutOf(reviewInput === input ? contract : { input: reviewInput, without }, task.tree);
  }

  /** What the judge round saw in every candidate, unless a later round has made new ones. */
  function sharedDefects(place: Place): string[] {
    const round = latestRound(evidence, place, ['generate', 'judge']);
    return round?.kind === 'judge' ? sharedDefectsIn(greenReviews<Comparison>(evidence, round.key)) : [];
  }

  const differencesIn = (task: ReviewTask): Differences =>
    differencesAmong(evidence, task.type === 'compare' ? task.round : undefined, treesIn(task));

  /** Some backends take only schemas that require every field, but a ranking counts without its extras. */
  const readerOf = (task: ReviewTask): z.ZodType =>
    task.type === 'compare'
      ? comparison(labelsFor(task.trees.length)).extend(z.object(differencesIn(task).field).partial().shape)
      : schemaOf(task);

  async function promptFor({ task, place, clock }: RoundSpec<ReviewTask>, packet: Packet): Promise<string> {
    const { input } = reviewedIn(task);
    switch (task.type) {
      case 'recon':
        return reconPrompt(packet, clock, textOf(records, task.guidanceRef));
      case 'compare':
        return comparePrompt(packet, clock, differencesIn(task).text, await exhibitsText(vault, input, treesIn(task)));
      case 'vet-harness': {
        const harnesses = lettered(treesIn(task)).map((harness, index) => ({
          ...harness,
          caption: `It declares a total of ${task.harnesses[index]?.tests}.`,
        }));
        return vetHarnessPrompt(packet, clock, await differencesText(vault, input, harnesses));
      }
      case 'refute':
        return refutePrompt(packet, clock, {
          change: await changeText(vault, packet, input, task.tree),
          settled: settledText(records, packet, task.dismissed),
          suspected: sharedDefects(place),
        });
    }
  }

  return {
    async prompt(spec) {
      const packet = packetOf(records, spec.task.contractRef, spec.place);
      const prompt = await promptFor(spec, packet);
      keepEnclosures(evidence, spec.key, packet.enclosures);
      return prompt;
    },
    setting({ key, task }) {
      const layout = reviewedIn(task);
      const exhibits = [...exhibitsOf(layout.input, treesIn(task)), ...enclosedIn(evidence, key)];
      return { layout, exhibits, schema: z.toJSONSchema(schemaOf(task).extend(differencesIn(task).field)) };
    },
    isMalformed: ({ task }, { structured }) => !readerOf(task).safeParse(structured).success,
    async entryOf({ key, task }, unit, { structured }) {
      const review = readerOf(task).safeParse(structured);
      if (!review.success) return failed('MALFORMED', OFF_SCHEMA);
      const text = JSON.stringify(review.data, null, 1);
      evidence.writeDurably(reviewKey(key, unit), text);
      return { entry: { candidate: sha256(text), lines: 0 } };
    },
    async meanwhile({ task, ...spec }, isAwaited, scope) {
      if (spec.kind === 'refute' && task.type === 'refute')
        await retestEarly(tools, { ...spec, task }, isAwaited, scope);
    },
    async check({ key, task }, unit) {
      const review: { facts?: Citation[]; findings?: Citation[] } = JSON.parse(
        evidence.read(reviewKey(key, unit)) ?? '{}',
      );
      const broken = await brokenCitation(vault, reviewedIn(task), review.facts ?? review.findings ?? []);
      return broken
        ? { status: 'MALFORMED', reason: broken, tally: null }
        : { status: 'GREEN', reason: '', tally: null };
    },
  };
}

function treesIn(task: ReviewTask): string[] {
  if (task.type === 'vet-harness') return task.harnesses.map(({ tree }) => tree);
  return task.type === 'compare' ? blindOrder(task.trees) : [];
}

function schemaOf(task: ReviewTask): z.ZodObject {
  const labels = labelsFor(treesIn(task).length);
  return {
    recon: () => reconAnswer,
    compare: () => compareAnswer(labels),
    'vet-harness': () => vetHarnessAnswer(labels),
    refute: () => refuteAnswer,
  }[task.type]();
}
