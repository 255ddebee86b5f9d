import {
  describeFlakiness,
  explainsLastRun,
  GREENS_IN_A_ROW,
  greenStreak,
  isMixed,
  isRarelyRed,
  type Outcomes,
} from '../../machines/round/outcomes.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, Trial, TrialResult } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import type { ProvingTools } from './tools.ts';

export type SingleTrial = Omit<Trial, 'checks' | 'explains'> & { check: Check };

export const FLAKY = 'It is flaky:';

const MOST_REDS = 8;
const CONTROL_RUNS = { most: 24, withoutGreen: 3 } as const;

type Tools = Pick<ProvingTools, 'checker' | 'outcomes'>;

/**
 * Runs a check until the tree has `greens` green runs of it, counting those of other steps. A gate that is red runs again.
 * A tree that has been both red and green needs five greens in a row, and the next red one ends the try, unless the
 * gate also fails that way without the candidate.
 */
export async function runSteadily(
  tools: Tools,
  single: SingleTrial,
  greens: number,
  scope: EffectScope,
): Promise<TrialResult> {
  const { checker, outcomes } = tools;
  const { check, watched, ...trial } = single;
  let decisive: TrialResult | undefined;
  for (let nth = 0, reds = 0; ; nth++) {
    const key = nth === 0 ? trial.key : `${trial.key}/again-${nth}`;
    const run = await checker.run({ ...trial, ...(nth === 0 && { watched }), key, checks: [check] }, scope);
    const known = outcomes.add(trial.tree, check, key, run);
    if (run.status === 'GREEN') {
      decisive ??= run;
      if (greenStreak(known) >= Math.max(greens, isMixed(known) ? GREENS_IN_A_ROW : 0)) return decisive;
      continue;
    }
    if (!known.runs.some((each) => each.key === key && !each.isGreen)) return run;
    reds++;
    if (check.control ? reds === 1 : nth === 0 && isMixed(known)) continue;
    if (reds < MOST_REDS && isRarelyRed(known) && (await failsByItself(tools, single, known, scope))) continue;
    if (!isMixed(known)) return run;
    outcomes.markFlaky(check);
    return { ...run, reason: `${FLAKY} ${describeFlakiness(known, check.holdouts.length === 0)} ${run.reason}` };
  }
}

/** Whether the gate's control has failed as this tree just did. Only a tree that has been green is worth new runs of it. */
async function failsByItself(
  { checker, outcomes }: Tools,
  { check, tree, without }: SingleTrial,
  own: Outcomes,
  scope: EffectScope,
): Promise<boolean> {
  const { control } = check;
  if (!control || control === tree) return false;
  for (let nth = 0, ms = 0; ; nth++) {
    const known = outcomes.of(control, check);
    if (explainsLastRun(known, own)) return true;
    const isAlwaysRed = known.runs.length >= CONTROL_RUNS.withoutGreen && !known.runs.some(({ isGreen }) => isGreen);
    if (!isMixed(own) || isAlwaysRed || nth >= CONTROL_RUNS.most || ms >= check.timeoutMs) return false;
    const key = `${outcomes.folder}/controls/${shortHash(control)}/${nth}`;
    const run = await checker.run(
      { input: control, tree: control, without, key, checks: [{ ...check, expect: {} }] },
      scope,
    );
    outcomes.add(control, check, key, run);
    ms += run.ms;
  }
}
