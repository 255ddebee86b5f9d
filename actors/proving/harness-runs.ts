import type { EffectScope } from '../host/effects.ts';
import type { Check } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import type { Contract } from '../records/records.ts';
import { trialOf } from './checks.ts';
import type { HarnessSubject, HarnessTools } from './harness-files.ts';
import type { StandingTrees } from './standing-tests.ts';
import type { ProvingTools } from './tools.ts';

/** A run of rewritten tests is kept under its tree, so every step that asks for it finds it. */
export const harnessTools = (
  { vault, checker, outcomes }: Pick<ProvingTools, 'vault' | 'checker' | 'outcomes'>,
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
