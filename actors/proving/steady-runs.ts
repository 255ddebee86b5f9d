import { describeFlakiness, GREENS_IN_A_ROW, greenStreak, isMixed } from '../../machines/round/outcomes.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, Trial, TrialResult } from '../ports/worker.ts';
import type { ProvingTools } from './tools.ts';

export type SingleTrial = Omit<Trial, 'checks' | 'explains'> & { check: Check };

export const FLAKY = 'It is flaky:';

/**
 * Runs a check until the tree has `greens` green runs of it, counting those of other steps. A tree that has been both red
 * and green needs five in a row, and the next red one ends the try.
 */
export async function runSteadily(
  { checker, outcomes }: Pick<ProvingTools, 'checker' | 'outcomes'>,
  { check, watched, ...trial }: SingleTrial,
  greens: number,
  scope: EffectScope,
): Promise<TrialResult> {
  let decisive: TrialResult | undefined;
  for (let nth = 0; ; nth++) {
    const key = nth === 0 ? trial.key : `${trial.key}/again-${nth}`;
    const run = await checker.run({ ...trial, ...(nth === 0 && { watched }), key, checks: [check] }, scope);
    const known = outcomes.add(trial.tree, check, key, run);
    const isRed = known.runs.some((each) => each.key === key && !each.isGreen);
    if (run.status === 'GREEN') {
      decisive ??= run;
      if (greenStreak(known) >= Math.max(greens, isMixed(known) ? GREENS_IN_A_ROW : 0)) return decisive;
    } else if (!isRed || !isMixed(known)) return run;
    else if (nth > 0) {
      outcomes.markFlaky(check);
      const reason = `${FLAKY} ${describeFlakiness(known, check.holdouts.length === 0)} ${run.reason}`;
      return { ...run, reason };
    }
  }
}
