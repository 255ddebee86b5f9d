import { isSteady } from '../../machines/round/outcomes.ts';
import type { EffectScope } from '../host/effects.ts';
import type { TrialResult } from '../ports/worker.ts';
import { digest } from '../records/hash.ts';
import type { GateStage } from './green-runs.ts';
import { runProvenReproducer, runSteadily, type SingleTrial } from './steady-runs.ts';
import type { ProvingTools } from './tools.ts';

export interface Demand {
  stage: GateStage | 'scoring';
  /** The green runs in a row that the tree needs, with those of every other step. */
  greens: number;
  /** The tree of the commit that a workspace's history starts from. */
  base: string;
  /** A run that took less is made again, since each one makes luck less likely. */
  repeatsUnderMs?: number;
}

/**
 * Each stage runs a check on a tree for itself, and its later steps take that run while the tree still has the greens
 * that they need. So a red run, wherever it happens, sends them back to running it.
 */
export async function runOncePerStage(
  tools: Pick<ProvingTools, 'checker' | 'outcomes'>,
  trial: SingleTrial,
  { stage, greens, base, repeatsUnderMs = 0 }: Demand,
  scope: EffectScope,
): Promise<TrialResult> {
  const { outcomes } = tools;
  const { tree, check, watched } = trial;
  const kept = outcomes.greenRuns(tree, check);
  async function run(): Promise<TrialResult> {
    const result = await (check.isReproducer
      ? runProvenReproducer(tools, trial, scope)
      : runSteadily(tools, trial, greens, scope));
    // A run that only counted too few tests is no red outcome, yet no earlier one may answer for it.
    if (result.status !== 'GREEN') kept.forget();
    return result;
  }
  if (stage === 'scoring') return run();

  const setting = settingOf(trial, base);
  return kept.inTurn(stage, async () => {
    // What a run writes is known only of one that was watched.
    const earlier = !watched && isSteady(outcomes.of(tree, check), greens) && kept.find(stage, setting);
    if (earlier && earlier.ms >= repeatsUnderMs) return earlier;
    const result = await run();
    if (result.status === 'GREEN') kept.keep(stage, setting, result);
    return result;
  });
}

/** A command sees the commits below the tree's own. Held-out tests come from the input. */
function settingOf({ input, tree, without, checkpoints = [input], check }: SingleTrial, base: string): string {
  const below = checkpoints.at(-1) === tree ? checkpoints.slice(0, -1) : checkpoints;
  const heldOutFrom = check.holdouts.some(({ overlay }) => overlay === null) && input;
  return digest([base, below, heldOutFrom, without, check.timeoutMs, check.ownBuild, check.isReproducer]);
}
