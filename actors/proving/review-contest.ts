import * as z from 'zod';
import type { ReviewTask } from '../../machines/proving/task.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { TreeLayout } from '../ports/worker.ts';
import {
  type Citation,
  compareAnswer,
  labelsFor,
  reconAnswer,
  refuteAnswer,
  vetHarnessAnswer,
} from '../prompts/answers.ts';
import { blindOrder, exhibitsOf, exhibitsText, patchText } from '../prompts/exhibits.ts';
import { headlineOf } from '../prompts/history.ts';
import { comparePrompt, reconPrompt, refutePrompt, vetHarnessPrompt } from '../prompts/units.ts';
import { sha256 } from '../records/hash.ts';
import { packetOf, textOf } from '../records/packet.ts';
import type { Contract } from '../records/records.ts';
import { type Contest, failed } from '../round/contest.ts';
import { brokenCitation, reviewKey } from './reviews.ts';
import type { ProvingTools } from './tools.ts';

/** A review is green when it fits its schema and its citations resolve. */
export function createReviewContest({
  records,
  evidence,
  vault,
}: Pick<ProvingTools, 'records' | 'evidence' | 'vault'>): Contest<ReviewTask> {
  function reviewedIn(task: ReviewTask): TreeLayout {
    const { input, reviewInput, without } = records.get('contract', task.contractRef);
    return task.type === 'refute' ? { input: reviewInput, tree: task.tree, without } : { input, tree: input, without };
  }

  const dismissedTitles = ({ dismissed = [] }: Contract): string[] =>
    dismissed.slice(-30).map(({ id }) => headlineOf(records.get('finding', id)));

  async function prompt({ task, place, clock }: RoundSpec<ReviewTask>): Promise<string> {
    const packet = packetOf(records, task.contractRef, place);
    const { input } = reviewedIn(task);
    switch (task.type) {
      case 'recon':
        return reconPrompt(packet, clock, textOf(records, task.guidanceRef));
      case 'compare':
        return comparePrompt(packet, clock, await exhibitsText(vault, input, treesIn(task)));
      case 'vet-harness': {
        const captions = task.harnesses.map(({ tests }) => `It declares a total of ${tests}.`);
        return vetHarnessPrompt(packet, clock, await exhibitsText(vault, input, treesIn(task), captions));
      }
      case 'refute':
        return refutePrompt(packet, clock, await patchText(vault, input, task.tree), dismissedTitles(packet.contract));
    }
  }

  return {
    prompt,
    setting({ task }) {
      const layout = reviewedIn(task);
      return { layout, exhibits: exhibitsOf(layout.input, treesIn(task)), schema: z.toJSONSchema(schemaOf(task)) };
    },
    isMalformed: ({ task }, { structured }) => !schemaOf(task).safeParse(structured).success,
    async entryOf({ key, task }, unit, { structured }) {
      const review = schemaOf(task).safeParse(structured);
      if (!review.success) return failed('MALFORMED', 'Its answer did not fit the schema, twice.');
      const text = JSON.stringify(review.data, null, 1);
      evidence.writeDurably(reviewKey(key, unit), text);
      return { entry: { candidate: sha256(text), lines: 0 } };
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

function schemaOf(task: ReviewTask): z.ZodType {
  const labels = labelsFor(treesIn(task).length);
  return {
    recon: () => reconAnswer,
    compare: () => compareAnswer(labels),
    'vet-harness': () => vetHarnessAnswer(labels),
    refute: () => refuteAnswer,
  }[task.type]();
}
