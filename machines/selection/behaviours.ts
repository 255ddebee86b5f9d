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

/** Whether it prints something else on a probe where all those `shown` agree. Without it, nobody would rule on that probe. */
export const dissents = ({ outputs = [] }: Probed, shown: Probed[]): boolean =>
  outputs.some((output, probe) => {
    const theirs = new Set(shown.map((other) => other.outputs?.[probe] ?? null));
    return typeof output === 'string' && theirs.size === 1 && !theirs.has(output);
  });
