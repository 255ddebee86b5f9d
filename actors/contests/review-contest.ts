import * as z from 'zod';
import type { ReviewTask } from '../../machines/proving/task.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import { packetOf, patchText, textOf } from '../campaign/packet.ts';
import type { Resources } from '../campaign/resources.ts';
import { sha256 } from '../hash.ts';
import { comparePrompt, reconPrompt, refutePrompt, vetHarnessPrompt } from '../prompts/units.ts';
import { type Contest, failed } from '../round/contest.ts';
import { type Citation, compareAnswer, labelsFor, reconAnswer, refuteAnswer, vetHarnessAnswer } from './answers.ts';
import { blindOrder, exhibitsText, layExhibits } from './exhibits.ts';
import { brokenCitation, reviewPath } from './reviews.ts';
import { seatInWorkspace, seatKey } from './workspace-seat.ts';

/** A review is green when it fits its schema and its citations resolve. */
export function createReviewContest(resources: Resources): Contest<ReviewTask> {
  const { records, workspaces, files } = resources;

  function layoutOf(task: ReviewTask): { input: string; tree: string; without: string[] } {
    const { input, reviewInput, without } = records.get('contract', task.contractRef);
    return task.type === 'refute' ? { input: reviewInput, tree: task.tree, without } : { input, tree: input, without };
  }

  async function prompt({ task, place, clock }: RoundSpec<ReviewTask>): Promise<string> {
    const packet = packetOf(resources, task.contractRef, place);
    const { input } = layoutOf(task);
    switch (task.type) {
      case 'recon':
        return reconPrompt(packet, clock, textOf(resources, task.guidanceRef));
      case 'compare':
        return comparePrompt(packet, clock, await exhibitsText(resources, input, exhibitsOf(task)));
      case 'vet-harness':
        return vetHarnessPrompt(
          packet,
          clock,
          await exhibitsText(
            resources,
            input,
            exhibitsOf(task),
            task.harnesses.map(({ tests }) => `It declares a total of ${tests}.`),
          ),
        );
      case 'refute':
        return refutePrompt(packet, clock, await patchText(resources, input, task.tree));
    }
  }

  return {
    prompt,
    async seat(spec, unit, { signal }) {
      const layout = layoutOf(spec.task);
      const seating = await seatInWorkspace(resources, seatKey(spec, unit), layout, signal);
      await layExhibits(resources, seating.cwd, layout.input, exhibitsOf(spec.task));
      return { ...seating, schema: z.toJSONSchema(schemaOf(spec.task)) };
    },
    isMalformed: ({ task }, { structured }) => !schemaOf(task).safeParse(structured).success,
    async freeze({ key, task }, unit, { structured }) {
      const review = schemaOf(task).safeParse(structured);
      if (!review.success) return failed('MALFORMED', 'Its answer did not fit the schema, twice.');
      // A model's tools show it absolute paths, and it cites them as it saw them.
      const root = `${workspaces.find(seatKey({ key }, unit))?.path}/`;
      const text = JSON.stringify(
        review.data,
        (_, value) => (typeof value === 'string' ? value.replaceAll(root, '') : value),
        1,
      );
      files.writeDurably(reviewPath(resources, key, unit), text);
      return { entry: { candidate: sha256(text), lines: 0 } };
    },
    release: (spec, unit) => workspaces.release(seatKey(spec, unit)),
    async check({ key, task }, unit) {
      const review: { facts?: Citation[]; findings?: Citation[] } = JSON.parse(
        files.read(reviewPath(resources, key, unit)) ?? '{}',
      );
      const broken = await brokenCitation(
        resources,
        records.get('contract', task.contractRef),
        layoutOf(task).tree,
        review.facts ?? review.findings ?? [],
      );
      return broken
        ? { status: 'MALFORMED', reason: broken, tally: null }
        : { status: 'GREEN', reason: '', tally: null };
    },
  };
}

function exhibitsOf(task: ReviewTask): string[] {
  if (task.type === 'vet-harness') return task.harnesses.map(({ tree }) => tree);
  return task.type === 'compare' ? blindOrder(task.trees) : [];
}

function schemaOf(task: ReviewTask): z.ZodType {
  const labels = labelsFor(exhibitsOf(task).length);
  return {
    recon: () => reconAnswer,
    compare: () => compareAnswer(labels),
    'vet-harness': () => vetHarnessAnswer(labels),
    refute: () => refuteAnswer,
  }[task.type]();
}
