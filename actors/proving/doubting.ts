import type { CodeTask } from '../../machines/proving/task.ts';
import { compareFitness, isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { paragraphs } from '../prompts/markdown.ts';
import { checksKey } from './checker.ts';
import { wholeGate } from './checks.ts';
import { DOUBTED } from './forgery.ts';
import { examineCandidate } from './harness-runs.ts';
import { followingMoves } from './moved-tests.ts';
import { prove } from './proof.ts';
import { withTestsAsTheyStood } from './standing-tests.ts';
import type { ProvingTools } from './tools.ts';

type Screen = (ranking: UnitResult[]) => Promise<UnitResult[]>;

const DO_WITHOUT = 'Pass them without that. If the task needs it, and they do run as written, change nothing.';

/** Screens a round. A candidate in doubt can stand only when a repair has found no way without it. */
export async function screenWithoutDoubted(
  tools: ProvingTools,
  spec: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  screen: Screen,
  scope: EffectScope,
): Promise<UnitResult[]> {
  const screened = await preferUndoubted(tools, spec, ranking, screen, scope);
  const isFirstTry = spec.kind === 'generate' && spec.task.start === null;
  if (!isFirstTry || !screened.some((result) => doubtOn(tools, result))) return screened;
  return withoutDoubted(tools, screened, (doubt) => paragraphs(doubt, DO_WITHOUT));
}

async function preferUndoubted(
  tools: ProvingTools,
  { key, task }: RoundSpec<CodeTask>,
  ranking: UnitResult[],
  screen: Screen,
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

  let rest = screened;
  while (rest.some((result) => doubtOn(tools, result))) {
    rest = await screen(withoutDoubted(tools, rest, () => DOUBTED));
    const tree = rest.find(isGreen)?.candidate;
    if (!tree) return screened;
    // Screening runs no gate on the last one that is left.
    const proof = { contract, key: `${checksKey(key, tree)}/gate`, tree, checks: wholeGate(contract) };
    if (!isGreen(await prove(tools, { ...proof, stage: 'gate' }, scope))) return screened;
  }
  return rest;
}

const doubtOn = ({ vault }: ProvingTools, result: UnitResult): string | null =>
  isGreen(result) ? vault.doubtOn(result.candidate ?? '') : null;

const withoutDoubted = (
  tools: ProvingTools,
  ranking: UnitResult[],
  reasonFor: (doubt: string) => string,
): UnitResult[] =>
  ranking
    .map((result): UnitResult => {
      const doubt = doubtOn(tools, result);
      return doubt ? { ...result, status: 'NO_TALLY', tally: null, reason: reasonFor(doubt) } : result;
    })
    .toSorted(compareFitness);
