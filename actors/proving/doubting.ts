import type { CodeTask } from '../../machines/proving/task.ts';
import { compareFitness, isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { checksKey } from './checker.ts';
import { wholeGate } from './checks.ts';
import { DOUBTED } from './forgery.ts';
import { examineCandidate } from './harness-runs.ts';
import { followingMoves } from './moved-tests.ts';
import { prove } from './proof.ts';
import { withTestsAsTheyStood } from './standing-tests.ts';
import type { ProvingTools } from './tools.ts';

/** Screens a round. A candidate in doubt loses if a rival passes the gate in none, and else stays as it is. */
export async function screenWithoutDoubted(
  tools: ProvingTools,
  { key, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  screen: (ranking: UnitResult[]) => Promise<UnitResult[]>,
  scope: EffectScope,
): Promise<UnitResult[]> {
  const { records, vault } = tools;
  const contract = records.get('contract', task.contractRef);
  const screened = await screen(ranking);
  const [first, ...others] = screened.filter(isGreen);
  if (!first?.candidate) return screened;
  if (others.every(({ candidate }) => candidate === first.candidate)) {
    // No gate has examined a lone candidate yet, and its reviewers come first. The gate finds these runs again.
    const standing = await withTestsAsTheyStood(vault, contract, first.candidate);
    const check = followingMoves(contract.fitness, standing.moves);
    await examineCandidate(tools, contract, first.candidate, standing, { ...first, check }, scope);
    return screened;
  }

  const isDoubted = (result: UnitResult) => isGreen(result) && vault.doubtOn(result.candidate ?? '') !== null;
  const lost = (result: UnitResult): UnitResult =>
    isDoubted(result) ? { ...result, status: 'NO_TALLY', tally: null, reason: DOUBTED } : result;
  let rest = screened;
  while (rest.some(isDoubted)) {
    rest = await screen(rest.map(lost).toSorted(compareFitness));
    const tree = rest.find(isGreen)?.candidate;
    if (!tree) return screened;
    // Screening runs no gate on the last one that is left.
    const proof = { contract, key: `${checksKey(key, tree)}/gate`, tree, checks: wholeGate(contract) };
    if (!isGreen(await prove(tools, { ...proof, stage: 'gate' }, scope))) return screened;
  }
  return rest;
}
