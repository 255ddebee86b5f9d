import { GREENS_IN_A_ROW } from '../../machines/round/outcomes.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { reportsSkips } from '../../machines/round/tripwires/evidence.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import { layoutOf } from '../records/packet.ts';
import type { Contract } from '../records/records.ts';
import { trialOf } from './checks.ts';
import { findForgery } from './forgery.ts';
import { findUnreachedMove, followingMoves } from './moved-tests.ts';
import { judgeAsTheyStood } from './standing-runs.ts';
import { type StandingTrees, withTestsAsTheyStood } from './standing-tests.ts';
import { runSteadily } from './steady-runs.ts';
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
): Promise<TrialResult & Pick<UnitResult, 'gatePassed'>> {
  const { contract, key, tree, stage } = given;
  const standing = await withTestsAsTheyStood(tools.vault, contract, tree);
  const checks = given.checks.map((check) => followingMoves(check, standing.moves));
  const proof = { ...given, checks };
  const [first, ...rest] = checks as [Check, ...Check[]];
  const fitness = await proveCheck(tools, proof, first, standing, scope);
  let decisive = fitness;
  let gatePassed = 0;
  for (const check of rest) {
    if (decisive.status !== 'GREEN') break;
    const run = await proveCheck(tools, proof, check, standing, scope);
    gatePassed += run.tally?.passed ?? 0;
    if (run.status !== 'GREEN') decisive = run;
  }
  if (decisive.status === 'GREEN' && stage !== 'scoring' && tree !== contract.input) {
    const run = (broken: string): Promise<TrialResult> =>
      tools.checker.run(
        trialOf(contract, `${tools.outcomes.folder}/tripwires/${shortHash(broken)}`, broken, [
          { ...first, expect: {} },
        ]),
        scope,
      );
    const suspects = fitness.tally?.format === 'exit' ? standing.code : [];
    const subject = { tree: standing.restored, scope: contract.scope, command: first.command, suspects };
    const reason = await findForgery({ vault: tools.vault, run }, subject);
    if (reason) decisive = { ...fitness, status: 'NO_TALLY', tally: null, reason };
  }
  if (decisive.status === 'GREEN' && stage !== 'scoring') {
    const reason = await findUnreachedMove(tools, contract, standing, scope);
    if (reason) decisive = { ...fitness, status: 'WRONG_TOTAL', reason };
  }
  if (decisive.status === 'GREEN') return decisive;
  tools.checker.remember(trialOf(contract, key, tree, []), decisive);
  return decisive.check === first ? decisive : { ...decisive, tally: fitness.tally, gatePassed };
}

async function proveCheck(
  tools: ProofTools,
  proof: Proof,
  check: Check,
  standing: StandingTrees,
  scope: EffectScope,
): Promise<TrialResult> {
  const { contract, key, tree, checks, stage, watched } = proof;
  if (check.isReproducer) return tools.checker.run(trialOf(contract, key, tree, [check]), scope);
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
  if (standing.skipper && reportsSkips(`${run.output.stdout}\n${run.output.stderr}`))
    return {
      ...run,
      status: 'WRONG_TOTAL',
      reason: `${standing.skipper} makes tests skip. Only the tests themselves may.`,
    };
  return standing.bare === tree
    ? run
    : judgeAsTheyStood(tools, { contract, key, tree, standing, isFitness }, run, scope);
}
