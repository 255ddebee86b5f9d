import { compareFitness } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { type Behaviours, NO_BEHAVIOURS, sharedOutputs } from '../../machines/selection/disagreements.ts';
import { rankCandidates } from '../../machines/selection/rank-candidates.ts';
import type { PatchVault } from '../records/evidence.ts';

/** Puts each run of equally fit candidates in the order of their agreement. `from` is the tree that their units were given. */
export async function orderByAgreement(
  vault: Pick<PatchVault, 'readPatch'>,
  from: string,
  ranking: UnitResult[],
  behaviours: Behaviours = NO_BEHAVIOURS,
): Promise<UnitResult[]> {
  const isPeer = (a: UnitResult, b: UnitResult): boolean =>
    a.candidate !== null && b.candidate !== null && a.wasCut === b.wasCut && compareFitness(a, b) === 0;
  const groups: UnitResult[][] = [];
  for (const result of ranking) {
    const group = groups.find(([first]) => first && isPeer(first, result));
    if (group) group.push(result);
    else groups.push([result]);
  }
  async function order(group: UnitResult[]): Promise<UnitResult[]> {
    // By unit, so that size does not break a tie.
    const peers = group.toSorted((a, b) => Number(a.unit) - Number(b.unit));
    const trees = [...new Set(peers.map(({ candidate }) => candidate ?? ''))];
    if (trees.length < 2) return peers;
    const patches = await Promise.all(trees.map((tree) => vault.readPatch(from, tree)));
    const candidates = peers.map(({ candidate }) => ({
      patch: patches[trees.indexOf(candidate ?? '')] ?? '',
      outputs: sharedOutputs(behaviours, candidate ?? ''),
    }));
    return rankCandidates(candidates).map((index) => peers[index] as UnitResult);
  }
  return (await Promise.all(groups.map(order))).flat();
}
