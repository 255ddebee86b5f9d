export interface Probed {
  /** Each probe's output, or null where it failed. One that is missing counts as failed. */
  outputs?: (string | null)[];
}

/** The groups of indices that print the same and fail on the same probes, in the order of their first members. */
export function behavioursOf(candidates: Probed[]): number[][] {
  const groups = new Map<string, number[]>();
  for (const [index, candidate] of candidates.entries()) {
    const outputs = candidate.outputs ?? [];
    const key = JSON.stringify(outputs.slice(0, outputs.findLastIndex((output) => typeof output === 'string') + 1));
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(index);
  }
  return [...groups.values()];
}
