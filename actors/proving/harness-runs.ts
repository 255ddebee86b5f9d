import type { EffectScope } from '../host/effects.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import type { Contract } from '../records/records.ts';
import { trialOf } from './checks.ts';
import { findForgery } from './forgery.ts';
import type { HarnessSubject, HarnessTools } from './harness-files.ts';
import type { StandingTrees } from './standing-tests.ts';
import type { ProvingTools } from './tools.ts';

type Tools = Pick<ProvingTools, 'vault' | 'checker' | 'outcomes'>;

/** A run of rewritten tests is kept under its tree, so every step that asks for it finds it. */
export const harnessTools = (
  { vault, checker, outcomes }: Tools,
  contract: Contract,
  check: Check,
  scope: EffectScope,
): HarnessTools => ({
  vault,
  run: (tree, holdouts) =>
    checker.run(
      trialOf(contract, `${outcomes.folder}/tripwires/${shortHash(tree)}`, tree, [{ ...check, holdouts, expect: {} }]),
      scope,
    ),
});

export const subjectOf = (
  { input, scope }: Contract,
  tree: string,
  { command, holdouts }: Check,
  { code }: StandingTrees,
): HarnessSubject => ({ tree, input, scope, command, holdouts, changes: code });

/** Takes a candidate's green run of the fitness. Says why it is forged, and keeps any doubt for those who choose. */
export async function examineCandidate(
  tools: Tools,
  contract: Contract,
  candidate: string,
  standing: StandingTrees,
  { check, tally }: Pick<TrialResult, 'check' | 'tally'>,
  scope: EffectScope,
): Promise<string | undefined> {
  if (candidate === contract.input) return undefined;
  const subject = { ...subjectOf(contract, standing.restored, check, standing), isCounted: tally?.format !== 'exit' };
  const { reason, doubt } = await findForgery(harnessTools(tools, contract, check, scope), subject);
  tools.vault.keepDoubt(candidate, doubt ?? null);
  return reason;
}
