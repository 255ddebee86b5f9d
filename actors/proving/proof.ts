import { GREENS_IN_A_ROW } from '../../machines/round/outcomes.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { layoutOf } from '../records/packet.ts';
import type { Contract } from '../records/records.ts';
import { trialOf } from './checks.ts';
import { examineCandidate, harnessTools, subjectOf } from './harness-runs.ts';
import { findHiddenDoctest } from './hidden-doctests.ts';
import { findUnreachedMove, followingMoves } from './moved-tests.ts';
import { judgeSkips } from './raised-skips.ts';
import { findBadResolution } from './resolutions.ts';
import { judgeAsTheyStood } from './standing-runs.ts';
import { type StandingTrees, withTestsAsTheyStood } from './standing-tests.ts';
import { runProvenReproducer, runSteadily } from './steady-runs.ts';
import type { ProvingTools } from './tools.ts';

/** The green runs that a tree needs at each stage, with those of the stages before it. */
const GREENS = {
  scoring: { fitness: 1, gate: 1 },
  gate: { fitness: 1, gate: 1 },
  checkpoint: { fitness: 3, gate: 2 },
} as const;

export type ProofTools = Pick<ProvingTools, 'vault' | 'checker' | 'outcomes'>;

export interface Proof {
  contract: Contract;
  key: string;
  tree: string;
  /** The contract's fitness comes first. */
  checks: Check[];
  stage: keyof typeof GREENS;
  /** As in a trial, for the fitness. */
  watched?: string[];
}

/** The first check that a candidate fails, or else its fitness. The tally is that of the fitness, on the tests as they stood. */
export async function prove(
  tools: ProofTools,
  given: Proof,
  scope: EffectScope,
): Promise<TrialResult & Pick<UnitResult, 'gatePassed' | 'barredBy'>> {
  const { contract, key, tree, stage } = given;
  const standing = await withTestsAsTheyStood(tools.vault, contract, tree);
  const checks = given.checks
    .filter((check) => !tools.outcomes.isRetired(check))
    .map((check) => followingMoves(check, standing.moves));
  const proof = { ...given, checks };
  const [first, ...rest] = checks as [Check, ...Check[]];
  const fitness = await proveCheck(tools, proof, first, standing, scope);
  const flaw = await findBadResolution(tools.vault, contract, tree);
  let decisive: TrialResult = flaw ? { ...fitness, status: 'RED', tally: null, reason: flaw } : fitness;
  let gatePassed = 0;
  let barredBy: string | undefined;
  for (const check of rest) {
    if (decisive.status !== 'GREEN') break;
    const run = await proveCheck(tools, proof, check, standing, scope);
    gatePassed += run.tally?.passed ?? 0;
    // The user may have dismissed a reproducer while it ran.
    if (run.status === 'GREEN' || tools.outcomes.isRetired(check)) continue;
    decisive = run;
    barredBy = check.finding;
  }
  if (decisive.status === 'GREEN' && stage !== 'scoring') {
    const reason = await examineCandidate(tools, contract, tree, standing, { ...fitness, check: first }, scope);
    if (reason) decisive = { ...fitness, status: 'NO_TALLY', tally: null, reason };
  }
  if (decisive.status === 'GREEN' && stage !== 'scoring') {
    const reason =
      (await findUnreachedMove(tools, contract, standing, scope)) ??
      (await findHiddenDoctest(
        harnessTools(tools, contract, first, scope),
        subjectOf(contract, standing.restored, first, standing),
      ));
    if (reason) decisive = { ...fitness, status: 'WRONG_TOTAL', reason };
  }
  if (decisive.status === 'GREEN') return decisive;
  tools.checker.remember(trialOf(contract, key, tree, []), decisive);
  return decisive.check === first ? decisive : { ...decisive, tally: fitness.tally, gatePassed, barredBy };
}

async function proveCheck(
  tools: ProofTools,
  proof: Proof,
  check: Check,
  standing: StandingTrees,
  scope: EffectScope,
): Promise<TrialResult> {
  const { contract, key, tree, checks, stage, watched } = proof;
  if (check.isReproducer) return runProvenReproducer(tools, { ...layoutOf(contract, tree), key, check }, scope);
  const isFitness = check === checks[0];
  const isOfPhase = isFitness && contract.phase !== null;
  // Where luck has shown, three greens are too easy to get.
  const isSuspect = isOfPhase && stage !== 'scoring' && tools.outcomes.wasFlaky(check);
  const greens = isSuspect ? GREENS_IN_A_ROW : GREENS[stage][isOfPhase ? 'fitness' : 'gate'];
  // Added tests raise the total, and a new row in a table renumbers the names after it.
  const { exact, names, ...rest } = check.expect;
  const expect =
    standing.bare === tree
      ? check.expect
      : { ...rest, atLeast: exact ?? rest.atLeast, names: standing.restored === tree ? names : undefined };
  const own = {
    ...layoutOf(contract, tree),
    key,
    check: { ...check, expect },
    watched: isFitness ? watched : undefined,
  };
  const run = { ...(await runSteadily(tools, own, greens, scope)), check };
  if (run.status !== 'GREEN') return run;
  return standing.bare === tree
    ? judgeSkips(tools, { contract, tree, standing }, run, scope)
    : judgeAsTheyStood(tools, { contract, key, tree, standing, isFitness }, run, scope);
}
