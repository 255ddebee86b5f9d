import type * as z from 'zod';
import type { HarnessChoice, HarnessInput } from '../../machines/commander/protocol.ts';
import type { Candidate } from '../../machines/proving/work.ts';
import { mergeRankings } from '../../machines/reviews/ballots.ts';
import { labelsFor, type vetHarnessAnswer } from '../prompts/answers.ts';
import { bullets } from '../prompts/markdown.ts';
import { shrinks, withHarness } from '../proving/adopted-harness.ts';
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
  // A wrong count matters only where the plan fixes the total, or where it lowers the least.
  const matters = (kind: string, label: string): boolean =>
    kind !== 'wrong-count' ||
    contract.fitness.expect.exact !== undefined ||
    shrinks({ records, outcomes }, contract, candidates[labels.indexOf(label)] as Candidate);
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
  const adopted = withHarness({ records, outcomes }, contractRef, winner);
  const least = adopted.least > 1 ? ` No run of fewer than ${adopted.least} tests counts.` : '';
  announce({
    type: 'campaign.noted',
    place,
    message: `The tests that unit ${winner.unit} wrote will score this phase.${least}`,
  });
  return { contractRef: adopted.contractRef };
}
