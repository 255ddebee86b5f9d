/** From 0 to 1: how well the candidate at one index stands for the one at another. */
export type Likeness = (index: number, other: number) => number;

// Wrong code more often leaves a case out than adds one, so to have more is a smaller difference than to have less.
const COST_OF_EXTRA = 0.5;

/** Tversky's index of each pair of these sets. */
export function likenessOf(sets: Set<string>[]): Likeness {
  const shared = sets.map((set, index) => sets.slice(0, index).map((earlier) => countShared(set, earlier)));
  return (index, other) => {
    if (index === other) return 1;
    const both = shared[Math.max(index, other)]?.[Math.min(index, other)] ?? 0;
    const missing = (sets[other]?.size ?? 0) - both;
    const extra = (sets[index]?.size ?? 0) - both;
    return missing + extra === 0 ? 1 : both / (both + missing + COST_OF_EXTRA * extra);
  };
}

function countShared(a: Set<string>, b: Set<string>): number {
  if (a.size > b.size) return countShared(b, a);
  let count = 0;
  for (const feature of a) if (b.has(feature)) count++;
  return count;
}
