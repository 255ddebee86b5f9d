/** One reviewer's order of the candidates, best first, and the groups that it holds equal. */
export interface Ballot {
  ranking: string[];
  ties?: string[][];
}

/** A tied group stands where its best member does. Labels that the ranking leaves out share the last place. */
export function tiersOf(labels: string[], { ranking, ties = [] }: Ballot): string[][] {
  const tiers: string[][] = [];
  const isNew = (label: string): boolean => !tiers.some((tier) => tier.includes(label));
  for (const label of ranking) {
    const equals = [label, ...ties.filter((group) => group.includes(label)).flat()];
    if (isNew(label)) tiers.push(labels.filter((other) => equals.includes(other) && isNew(other)));
  }
  return [...tiers, labels.filter(isNew)].filter((tier) => tier.length > 0);
}

/** The sum of a label's places. Equals share the places that they take up. */
export const placesOf = (labels: string[], ballots: Ballot[], label: string): number =>
  ballots.reduce((sum, ballot) => {
    const tiers = tiersOf(labels, ballot);
    const index = tiers.findIndex((tier) => tier.includes(label));
    return sum + tiers.slice(0, index).flat().length + ((tiers[index]?.length ?? 1) - 1) / 2;
  }, 0);

/** By the sum of places. Level labels keep the order given. */
export const mergeRankings = (labels: string[], ballots: Ballot[]): string[] =>
  labels.toSorted((a, b) => placesOf(labels, ballots, a) - placesOf(labels, ballots, b));
