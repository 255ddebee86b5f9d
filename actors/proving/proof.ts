import { GREENS_IN_A_ROW } from '../../machines/round/outcomes.ts';
import type { Expectation } from '../../machines/round/tally.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import { layoutOf } from '../records/packet.ts';
import type { Contract } from '../records/records.ts';
import { trialOf } from './checks.ts';
import { findForgery } from './forgery.ts';
import { type StandingTrees, withTestsAsTheyStood } from './standing-tests.ts';
import { FLAKY, runSteadily } from './steady-runs.ts';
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
export async function prove(tools: ProofTools, proof: Proof, scope: EffectScope): Promise<TrialResult> {
  const { contract, key, tree, checks, stage } = proof;
  const standing = await withTestsAsTheyStood(tools.vault, contract, tree);
  const [first, ...rest] = checks as [Check, ...Check[]];
  const fitness = await proveCheck(tools, proof, first, standing, scope);
  let decisive = fitness;
  for (const check of rest) {
    if (decisive.status !== 'GREEN') break;
    const run = await proveCheck(tools, proof, check, standing, scope);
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
    const subject = { tree: standing.restored, scope: contract.scope, command: first.command };
    const reason = await findForgery({ vault: tools.vault, run }, subject);
    if (reason) decisive = { ...fitness, status: 'NO_TALLY', tally: null, reason };
  }
  if (decisive.status === 'GREEN') return decisive;
  tools.checker.remember(trialOf(contract, key, tree, []), decisive);
  return decisive.check === first ? decisive : { ...decisive, tally: fitness.tally };
}

async function proveCheck(
  tools: ProofTools,
  { contract, key, tree, checks, stage, watched }: Proof,
  check: Check,
  { restored, bare }: StandingTrees,
  scope: EffectScope,
): Promise<TrialResult> {
  if (check.isReproducer) return tools.checker.run(trialOf(contract, key, tree, [check]), scope);
  const isFitness = check === checks[0];
  const isOfPhase = isFitness && contract.phase !== null;
  // Where luck has shown, three greens are too easy to get.
  const isSuspect = isOfPhase && stage !== 'scoring' && tools.outcomes.wasFlaky(check);
  const greens = isSuspect ? GREENS_IN_A_ROW : GREENS[stage][isOfPhase ? 'fitness' : 'gate'];
  // Without its new tests, a command that measures their coverage is rightly red. A runner's count tells that from a failure.
  const stood = isFitness && countsExistingTests(check.expect) ? bare : restored;
  const { exact, ...open } = check.expect;
  const expect = stood === tree ? check.expect : { ...open, atLeast: exact ?? open.atLeast };
  const own = {
    ...layoutOf(contract, tree),
    key,
    check: { ...check, expect },
    watched: isFitness ? watched : undefined,
  };
  const run = { ...(await runSteadily(tools, own, greens, scope)), check };
  if (run.status !== 'GREEN' || stood === tree) return run;

  const earlier = tools.outcomes.of(stood, check).runs.find(({ isGreen }) => isGreen);
  const trial = {
    ...layoutOf(contract, stood),
    key: earlier?.key ?? `${key}/as-they-stood`,
    check: { ...check, expect: open },
  };
  const asStood = await runSteadily(tools, trial, 1, scope);
  const hasPassed =
    asStood.status === 'CRASH' && asStood.reached && countsExistingTests(open) && !asStood.reason.startsWith(FLAKY);
  const verdict = hasPassed
    ? judgeReading(
        { exitCode: 0, tally: asStood.reached ?? null, names: asStood.names },
        { ...open, format: undefined },
      )
    : asStood;
  if (verdict.status !== 'GREEN') {
    const reason = `It passes only with its own changes to the tests, and fails them as they stood. ${verdict.reason}`;
    return { ...asStood, ...verdict, check, reason };
  }
  const isExact = exact === undefined || [run, verdict].some(({ tally }) => tally?.total === exact);
  return isExact
    ? { ...run, tally: verdict.tally }
    : { ...run, ...judgeReading({ exitCode: 0, tally: run.tally }, { exact }) };
}

const countsExistingTests = ({ format, atLeast = 0 }: Expectation): boolean =>
  atLeast > 0 && format !== undefined && format !== 'fitness' && format !== 'exit';
