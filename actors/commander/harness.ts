import type * as z from 'zod';
import type { HarnessChoice, HarnessInput } from '../../machines/commander/protocol.ts';
import type { Candidate } from '../../machines/proving/work.ts';
import { mergeRankings } from '../../machines/reviews/ballots.ts';
import { expectationFrom } from '../../machines/round/tally.ts';
import { labelsFor, type vetHarnessAnswer } from '../prompts/answers.ts';
import { bullets } from '../prompts/markdown.ts';
import { greenReviews } from '../proving/reviews.ts';
import type { ProvingTools } from '../proving/tools.ts';

/** Freezes into the contract the best-ranked harness that fewer than half of its reviewers objected to. */
export function adoptHarness(
  { records, evidence, outcomes, announce }: Pick<ProvingTools, 'records' | 'evidence' | 'outcomes' | 'announce'>,
  { contractRef, place, candidates, reviewRound }: HarnessInput,
): HarnessChoice {
  const labels = labelsFor(candidates.length);
  const reviews = greenReviews<z.infer<ReturnType<typeof vetHarnessAnswer>>>(evidence, reviewRound);
  const contract = records.get('contract', contractRef);
  const namesOf = ({ tree }: Candidate) => outcomes.of(tree, contract.fitness).names;
  // Where right code has fewer tests than the red run, nothing tells which of them stay.
  const shrinks = (candidate: Candidate): boolean =>
    (namesOf(candidate)?.length ?? 0) > (candidate.tally?.total ?? Infinity);
  // A wrong count matters only where the plan fixes the total, or where it lowers the least.
  const matters = (kind: string, label: string): boolean =>
    kind !== 'wrong-count' ||
    contract.fitness.expect.exact !== undefined ||
    shrinks(candidates[labels.indexOf(label)] as Candidate);
  const objectors = (label: string): number =>
    reviews.filter(({ objections }) =>
      objections.some(({ harness, kind }) => harness === label && matters(kind, label)),
    ).length;
  const chosen = mergeRankings(labels, reviews).find((label) => objectors(label) < reviews.length / 2);
  if (chosen === undefined) {
    const objections = reviews.flatMap((review) => review.objections.map(({ kind, detail }) => `${kind}: ${detail}`));
    announce({ type: 'campaign.noted', place, message: 'The reviewers refuted every harness.' });
    return {
      objectionsRef: records.put('text', `Reviewers refuted every harness:\n\n${bullets([...new Set(objections)])}`),
    };
  }
  const winner = candidates[labels.indexOf(chosen)] as Candidate;
  const { tree, tally, unit } = winner;
  const names = shrinks(winner) ? undefined : namesOf(winner);
  const expect = { ...contract.fitness.expect, ...expectationFrom(tally), names };
  const least = (expect.atLeast ?? 0) > 1 ? ` No run of fewer than ${expect.atLeast} tests counts.` : '';
  announce({
    type: 'campaign.noted',
    place,
    message: `The tests that unit ${unit} wrote will score this phase.${least}`,
  });
  return {
    contractRef: records.put('contract', {
      ...contract,
      input: tree,
      reviewInput: tree,
      fitness: { ...contract.fitness, expect },
    }),
  };
}
