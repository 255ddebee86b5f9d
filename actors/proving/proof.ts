import pLimit from 'p-limit';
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
import { type Demand, runOncePerStage } from './shared-runs.ts';
import { judgeAsTheyStood } from './standing-runs.ts';
import { type StandingTrees, withTestsAsTheyStood } from './standing-tests.ts';
import type { ProvingTools } from './tools.ts';

/** The green runs that a tree needs at each stage, with those of the stages before it. */
const GREENS = {
  scoring: { fitness: 1, gate: 1 },
  gate: { fitness: 1, gate: 1 },
  checkpoint: { fitness: 3, gate: 2 },
} as const;

/** A fitness that is quicker runs again at every step. */
export const QUICK_FITNESS_MS = 2000;

/** The worker bounds how many really run. This bounds how many are started in vain beside one that fails. */
const SIDE_BY_SIDE = 8;

export type ProofTools = Pick<ProvingTools, 'records' | 'vault' | 'checker' | 'outcomes'>;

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
  const proof = { ...given, checks, base: tools.records.get('plan', contract.planRef).base.tree };
  const [first, ...rest] = checks as [Check, ...Check[]];
  const fitness = await proveCheck(tools, proof, first, standing, scope);
  const flaw = await findBadResolution(tools.vault, contract, tree);
  let decisive: TrialResult = flaw ? { ...fitness, status: 'RED', tally: null, reason: flaw } : fitness;
  let gatePassed = 0;
  let barredBy: string | undefined;
  // The user may have dismissed a reproducer while it ran.
  const fails = ({ status, check }: TrialResult): boolean => status !== 'GREEN' && !tools.outcomes.isRetired(check);
  const runs =
    decisive.status === 'GREEN'
      ? await runSideBySide(rest, (check) => proveCheck(tools, proof, check, standing, scope), fails)
      : [];
  for (const run of runs) {
    gatePassed += run.tally?.passed ?? 0;
    if (!fails(run)) continue;
    decisive = run;
    barredBy = run.check.finding;
    break;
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

/** Gives the runs in the order of their checks, at least as far as the first that fails. */
async function runSideBySide(
  checks: Check[],
  runOne: (check: Check) => Promise<TrialResult>,
  fails: (run: TrialResult) => boolean,
): Promise<TrialResult[]> {
  const done = new Map<Check, TrialResult>();
  // A metric may be a speed, which a neighbour would spoil.
  const untimed = checks.filter(({ expect }) => expect.metricAbove === undefined);
  const limit = pLimit(SIDE_BY_SIDE);
  async function runUnlessFailed(check: Check): Promise<void> {
    if (![...done.values()].some(fails)) done.set(check, await runOne(check));
  }
  await Promise.all(untimed.map((check) => limit(runUnlessFailed, check)));
  const runs: TrialResult[] = [];
  for (const check of checks) if (!runs.some(fails)) runs.push(done.get(check) ?? (await runOne(check)));
  return runs;
}

async function proveCheck(
  tools: ProofTools,
  proof: Proof & Pick<Demand, 'base'>,
  check: Check,
  standing: StandingTrees,
  scope: EffectScope,
): Promise<TrialResult> {
  const { contract, key, tree, checks, stage, watched, base } = proof;
  const trial = { ...layoutOf(contract, tree), key, check };
  if (check.isReproducer) return runOncePerStage(tools, trial, { stage, greens: 1, base }, scope);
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
  const own = { ...trial, check: { ...check, expect }, watched: isFitness ? watched : undefined };
  const demand = { stage, greens, base, repeatsUnderMs: isOfPhase ? QUICK_FITNESS_MS : 0 };
  const run = { ...(await runOncePerStage(tools, own, demand, scope)), check };
  if (run.status !== 'GREEN') return run;
  return standing.bare === tree
    ? judgeSkips(tools, { contract, tree, standing }, run, scope)
    : judgeAsTheyStood(tools, { contract, key, tree, standing, isFitness }, run, scope);
}
