import { agreementOf } from './agreement.ts';
import { behavioursOf, dissents, type Probed } from './behaviours.ts';
import { featuresOf } from './features.ts';
import { type Likeness, likenessOf } from './likeness.ts';

export { behavioursOf };

export interface RankableCandidate extends Probed {
  /** A unified diff. */
  patch: string;
}

/**
 * Orders equally fit candidates by how far the others agree with them, and returns every index once, best first.
 * The best of each behaviour come first, and then whichever is least like those before it. Exact ties keep their order.
 */
export function rankCandidates(candidates: RankableCandidate[]): number[] {
  const indices = [...candidates.keys()];
  const features = candidates.map(({ patch }) => featuresOf(patch));
  const inCode = likenessOf(features.map(({ code }) => code));
  const inRest = likenessOf(features.map(({ rest }) => rest));
  const byMerit = indices.toSorted(
    highestBy(agreementOf(candidates), centralities(indices, inCode), centralities(indices, inRest)),
  );
  const leaders = new Set(behavioursOf(candidates).map((group) => byMerit.find((index) => group.includes(index))));
  return appendLeastAlike(
    dissentersFirst(
      byMerit.filter((index) => leaders.has(index)),
      candidates,
    ),
    byMerit.filter((index) => !leaders.has(index)),
    [inCode, inRest],
  );
}

/** Compares two indices by the first of these scores in which they differ. */
const highestBy =
  (...scores: number[][]) =>
  (a: number, b: number): number =>
    scores.reduce((order, score) => order || (score[b] ?? 0) - (score[a] ?? 0), 0);

/** The terms are sorted, or rounding would make a sum depend on the order of the candidates. */
const centralities = (indices: number[], likeness: Likeness): number[] =>
  indices.map((index) =>
    indices
      .map((other) => likeness(index, other))
      .sort((a, b) => a - b)
      .reduce((sum, term) => sum + term, 0),
  );

/** Five wordings of one message must not push out the only candidate that answers another probe differently. */
function dissentersFirst(leaders: number[], candidates: Probed[]): number[] {
  const order: number[] = [];
  const waiting = [...leaders];
  while (waiting.length > 0) {
    const shown = order.map((index) => candidates[index] ?? {});
    const dissenter = waiting.findIndex((index) => dissents(candidates[index] ?? {}, shown));
    order.push(...waiting.splice(Math.max(dissenter, 0), 1));
  }
  return order;
}

/** If those before it are wrong, a near copy of one of them is wrong too. */
function appendLeastAlike(leaders: number[], others: number[], measures: Likeness[]): number[] {
  const order: number[] = [];
  const waiting = [...others];
  let distances = measures.map(() => Array.from({ length: leaders.length + others.length }, () => 1));

  function place(placed: number): void {
    order.push(placed);
    distances = measures.map((likeness, measure) =>
      (distances[measure] ?? []).map((distance, index) => Math.min(distance, 1 - likeness(placed, index))),
    );
  }

  for (const leader of leaders) place(leader);
  while (waiting.length > 0) {
    const compare = highestBy(...distances);
    const farthest = waiting.reduce((best, index) => (compare(index, best) < 0 ? index : best));
    waiting.splice(waiting.indexOf(farthest), 1);
    place(farthest);
  }
  return order;
}
