import {
  describeFlakiness,
  explainsLastRun,
  isMixed,
  isRarelyRed,
  isSteady,
  MOST_REDS,
  type Outcomes,
} from '../../machines/round/outcomes.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Check, Trial, TrialResult } from '../ports/worker.ts';
import { shortHash } from '../records/hash.ts';
import { checkpointsUpTo } from '../records/packet.ts';
import type { ProvingTools } from './tools.ts';

export type SingleTrial = Omit<Trial, 'checks' | 'explains'> & { check: Check };

export const FLAKY = 'It is flaky:';

const CONTROL_RUNS = { most: 24, withoutGreen: 8 } as const;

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
      if (isSteady(known, greens)) return decisive;
      continue;
    }
    if (!known.runs.some((each) => each.key === key && !each.isGreen)) return run;
    reds++;
    if (check.control ? reds === 1 : nth === 0 && isMixed(known)) continue;
    const isRare = reds < MOST_REDS && isRarelyRed(reds, nth + 1 - reds);
    if (isRare && (await failsByItself(tools, single, known, scope))) continue;
    if (!isMixed(known)) return run;
    outcomes.markFlaky(check);
    return { ...run, reason: `${FLAKY} ${describeFlakiness(known, check.holdouts.length === 0)} ${run.reason}` };
  }
}

/** Runs a reproducer that has been green. One that turns out flaky where it passed proves nothing, and leaves every gate. */
export async function runProvenReproducer(tools: Tools, single: SingleTrial, scope: EffectScope): Promise<TrialResult> {
  const { check, ...trial } = single;
  const run = await tools.checker.run({ ...trial, checks: [check] }, scope);
  tools.outcomes.add(trial.tree, check, trial.key, run);
  if (run.status === 'GREEN' || !(await sampleControl(tools, single, isMixed, scope))) return run;
  tools.outcomes.retire(check);
  return { ...run, status: 'GREEN', reason: '' };
}

/** Whether the gate's control has failed as this tree just did. Only a tree that has been green is worth new runs of it. */
async function failsByItself(tools: Tools, single: SingleTrial, own: Outcomes, scope: EffectScope): Promise<boolean> {
  const { check, tree } = single;
  if (!check.control || check.control === tree) return false;
  const explains = (control: Outcomes): boolean => explainsLastRun(control, own);
  return isMixed(own)
    ? sampleControl(tools, single, explains, scope)
    : explains(tools.outcomes.of(check.control, check));
}

/** Runs a check on its control until the runs show something, within bounds. Every candidate shares those runs. */
async function sampleControl(
  { checker, outcomes }: Tools,
  single: SingleTrial,
  shows: (control: Outcomes) => boolean,
  scope: EffectScope,
): Promise<boolean> {
  const { check, input, without } = single;
  const { control } = check;
  if (!control) return false;
  for (let nth = 0, ms = 0; ; nth++) {
    const known = outcomes.of(control, check);
    if (shows(known)) return true;
    const isAlwaysRed = known.runs.length >= CONTROL_RUNS.withoutGreen && !known.runs.some(({ isGreen }) => isGreen);
    if (isAlwaysRed || nth >= CONTROL_RUNS.most || ms >= check.timeoutMs) return false;
    const key = `${outcomes.folder}/controls/${shortHash(control)}/${nth}`;
    // A reproducer's control may be a candidate, which is never an input.
    const trial = {
      input: check.isReproducer ? input : control,
      tree: control,
      without,
      checkpoints: checkpointsUpTo(single, control),
      key,
      checks: [{ ...check, expect: {} }],
    };
    const run = await checker.run(trial, scope);
    outcomes.add(control, check, key, run);
    ms += run.ms;
  }
}
