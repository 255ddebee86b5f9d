import { nanoid } from 'nanoid';
import type { Head } from '../../machines/commander/context.ts';
import { UNFIT_MESSAGE } from '../../machines/messages/style.ts';
import { describeFlakiness, isMixed, isSteady } from '../../machines/round/outcomes.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { EffectScope } from '../host/effects.ts';
import { type Check, SETUP_FAILED, type Trial, type TrialResult } from '../ports/worker.ts';
import { runSteadily } from '../proving/steady-runs.ts';
import type { ProvingTools } from '../proving/tools.ts';
import type { Settings } from '../records/settings.ts';

/** A command runs at least twice at the base, and more often while that takes no time. */
const SAMPLES = { least: 2, most: 4, withinMs: 10_000 } as const;

export const samplesOf = ({ ms }: TrialResult): number =>
  Math.max(SAMPLES.least, Math.min(Math.floor(SAMPLES.withinMs / ms), SAMPLES.most));

/** So many red runs in a row on a commit, between two green ones without it, are not put down to chance. */
const REDS_ON_A_COMMIT = 3;

export const baseOf = ({ base, id, baseId, edition }: Settings, tree: string): Head => ({
  commit: base,
  tree,
  checkpoints: [],
  gateKey: STATE_FOLDER.baseline.key(edition?.id ?? id, ...(baseId ? [baseId] : [])),
});

/** Runs commands on a proven commit. What the gate of that commit has run is not run again, unless `afresh`. */
export interface HeadRunner {
  run(check: Check, how?: { afresh?: boolean; explains?: Trial['explains'] }): Promise<TrialResult>;
  /**
   * Runs it a few times. If it is both red and green, the result is green only after five greens in a row. With
   * `triesCommit`, the second run goes beside the first, on an empty commit with an unfit message. If that turns it red, it lints messages,
   * and `onCommit` is its run on a commit in the repository's style, if that is red too.
   */
  sample(
    check: Check,
    triesCommit?: boolean,
  ): Promise<{ run: TrialResult; flakiness?: string; onCommit?: TrialResult }>;
  /** The tests that it names in two runs alike. */
  namesOf(check: Check): Promise<string[] | undefined>;
}

export function runnerAt(
  { checker, outcomes }: Pick<ProvingTools, 'checker' | 'outcomes'>,
  { tree, gateKey, checkpoints }: Head,
  without: string[],
  scope: EffectScope,
): HeadRunner {
  const layout = { input: tree, tree, without, checkpoints };
  async function runAt(key: string, check: Check, options?: Partial<Trial>): Promise<TrialResult> {
    const result = await checker.run({ ...layout, ...options, key, checks: [check] }, scope);
    outcomes.add(tree, check, key, result);
    return result;
  }
  /** The gate of a checkpoint may have taken its run from an earlier step, and then has none under its own key. */
  function takenByGate(check: Check): TrialResult | undefined {
    const known = outcomes.of(tree, check);
    const mayTake = isSteady(known, 1) && !known.runs.some(({ key }) => key === gateKey);
    return mayTake ? outcomes.greenRuns(tree, check).find('checkpoint') : undefined;
  }
  const run: HeadRunner['run'] = async (check, { afresh, explains } = {}) =>
    (!afresh && takenByGate(check)) ||
    runAt(afresh ? `${gateKey}/again-${nanoid(8)}` : gateKey, check, { explains, watched: [] });
  // The first keys of a linter hold its runs on an unfit message.
  const again = (nth: number, check: Check) =>
    runAt(`${gateKey}/again-${outcomes.lintsMessages(check) ? SAMPLES.most + nth : nth}`, check);

  const runOnCommit = (key: string, check: Check, message?: string): Promise<TrialResult> =>
    checker.run({ ...layout, key, checks: [check], emptyCommit: true, message }, scope);

  /** Stops at the first green run. They are no outcomes yet, since a red one may be down to the message. */
  async function runsOnCommit(name: string, check: Check, message?: string): Promise<[string, TrialResult][]> {
    const runs: [string, TrialResult][] = [];
    while (runs.length < REDS_ON_A_COMMIT && runs.at(-1)?.[1].status !== 'GREEN') {
      const key = `${gateKey}/${name}-${runs.length + 1}`;
      runs.push([key, await runOnCommit(key, check, message)]);
    }
    return runs;
  }

  async function redOnCommit(check: Check): Promise<TrialResult | undefined> {
    if (outcomes.lintsMessages(check)) return undefined;
    const unfit = await runsOnCommit('again', check, UNFIT_MESSAGE);
    const isRed = (runs: typeof unfit): boolean => runs.every(([, { status }]) => status !== 'GREEN');
    const isChance = !isRed(unfit) || (await again(SAMPLES.most, check)).status !== 'GREEN';
    const runs = isChance ? unfit : await runsOnCommit('styled', check);
    for (const [key, result] of runs) outcomes.add(tree, check, key, result);
    if (isChance) return undefined;
    if (isRed(runs)) return runs.at(-1)?.[1];
    outcomes.markLinting(check);
    return undefined;
  }

  return {
    run,
    async sample(check, triesCommit) {
      const isBeside = triesCommit && !outcomes.lintsMessages(check);
      // What follows adopts the second run by its key.
      const [first] = await Promise.all([
        run(check),
        isBeside && runOnCommit(`${gateKey}/again-1`, check, UNFIT_MESSAGE),
      ]);
      const onCommit = triesCommit && first.status === 'GREEN' ? await redOnCommit(check) : undefined;
      if (onCommit) return { run: first, onCommit };
      const isHopeless = first.status === 'TIMEOUT' || first.reason === SETUP_FAILED || first.exitCode === 127;
      // Two runs at once may have failed each other.
      const least = SAMPLES.least + Number(isBeside === true && first.status !== 'GREEN');
      for (let nth = 1; !isHopeless && nth < Math.max(least, samplesOf(first)); nth++) await again(nth, check);
      const settled = isMixed(outcomes.of(tree, check))
        ? await runSteadily(
            { checker, outcomes },
            { ...layout, key: `${gateKey}/again-${SAMPLES.most}`, check },
            1,
            scope,
          )
        : first;
      return { run: settled, flakiness: describeFlakiness(outcomes.of(tree, check), true) };
    },
    async namesOf(check) {
      if (outcomes.of(tree, check).runs.length === 0) await run(check);
      const { runs, names } = outcomes.of(tree, check);
      if (names && runs.length < 2) await again(1, check);
      return outcomes.of(tree, check).names;
    },
  };
}
