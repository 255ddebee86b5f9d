import type { Probed } from './behaviours.ts';

/** For each candidate, the votes for its outputs over all probes. They are whole numbers, so that ties are exact. */
export function agreementOf(candidates: Probed[]): number[] {
  const probes = Math.max(0, ...candidates.map(({ outputs }) => outputs?.length ?? 0));
  let totals = candidates.map(() => 0);
  for (let probe = 0; probe < probes; probe++) {
    const votes = votesOn(candidates.map(({ outputs }) => outputs?.[probe] ?? null));
    totals = totals.map((total, index) => total + (votes[index] ?? 0));
  }
  return totals;
}

/** A probe weighs as much as the pairs of candidates that it tells apart. A failure gets no vote, even from another. */
function votesOn(outputs: (string | null)[]): number[] {
  const counts = new Map<string | null, number>();
  for (const output of outputs) counts.set(output, (counts.get(output) ?? 0) + 1);
  const weight = [...counts.values()].reduce((pairs, count) => pairs + count * (outputs.length - count), 0);
  return outputs.map((output) => (output === null ? 0 : weight * (counts.get(output) ?? 0)));
}
