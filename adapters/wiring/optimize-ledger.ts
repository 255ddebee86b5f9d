import * as z from 'zod';
import {
  assertBudgetLeft,
  assertSettled,
  beginAttempt,
  type FinishStatus,
  reconcile,
  recordAttempt,
} from '../../actors/optimizer/attempt.ts';
import { type Bench, DEFAULT_TIMEOUT_MS } from '../../actors/optimizer/bench.ts';
import { admitResult, completeCampaign, type LifecycleMode } from '../../actors/optimizer/completion.ts';
import { initCampaign } from '../../actors/optimizer/init.ts';
import { type Ledger, type LedgerStatus, statusOf, withLedger } from '../../actors/optimizer/ledger.ts';
import { finishByMeasuring, restoreAttempt } from '../../actors/optimizer/measured-finish.ts';
import { type RunFolder, runFolder } from '../../actors/optimizer/run-folder.ts';
import type { Clock } from '../../actors/ports/clock.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import type { LedgerLock } from '../../actors/ports/ledger-disk.ts';
import { toCampaignError } from '../../machines/errors.ts';
import { configSchema, type OptimizeConfigInput } from '../../machines/optimizer/config.ts';
import { type AttemptOutcome, outcomeSchema } from '../../machines/optimizer/ledger.ts';
import { checkOrRefuse, refuse } from '../../machines/optimizer/refusal.ts';
import { MODES, resultSchema } from '../../machines/optimizer/results.ts';
import { systemClock } from '../clock/system-clock.ts';
import { realPath } from '../disk/real-path.ts';
import { createProcessJobs } from '../jobs/process-jobs.ts';
import { diskCheckout } from '../ledger/disk-checkout.ts';
import { ledgerDisk } from '../ledger/ledger-disk.ts';
import { readUserJson } from '../ledger/user-json.ts';
import { stepArgv } from '../processes/step-shell.ts';

export interface LedgerOptions {
  /** The folder of the campaign's files. */
  runDir: string;
  ports?: { clock?: Clock; jobs?: Jobs };
}

export interface MeasureOptions {
  /** For one run of the metric or the guard. An hour by default. */
  timeoutMs?: number;
  /** Aborting ends the running command. The finished ones are adopted by the next call. */
  signal?: AbortSignal;
}

/** The path of a JSON file, or the configuration itself. */
type ConfigSource = string | OptimizeConfigInput;

/** Freezes the configuration, the source and the baseline, which is measured unless it is given. */
export const optimizeInit = (
  options: LedgerOptions & MeasureOptions & { root: string; config: ConfigSource; baseline?: number },
): Promise<LedgerStatus> =>
  inRunFolder(options, (run) => {
    const { root, baseline } = checkOptions({ root: z.string().min(1), baseline: z.number().optional() }, options);
    const config = readUserJson('config', configSchema, options.config);
    return initCampaign(run, { root: realPath(root), config, baseline: baseline ?? benchOf(options) });
  });

/** Opens the next attempt. Call it before editing. */
export const optimizeBegin = (options: LedgerOptions & { hypothesis: string }): Promise<LedgerStatus> =>
  inLedger(options, (ledger) => {
    const { hypothesis } = checkOptions({ hypothesis: z.string().regex(/\S/, 'must not be empty') }, options);
    return beginAttempt(ledger, hypothesis, 'user');
  });

/** Records the pending attempt: as the caller observed it, or with `measure` as the runtime does. */
export const optimizeFinish = (
  options: LedgerOptions & (AttemptOutcome | (MeasureOptions & { measure: true })),
): Promise<FinishStatus> =>
  inLedger(options, (ledger, lock) => {
    if (!('measure' in options && options.measure))
      return recordAttempt(ledger, checkOptions(outcomeSchema.shape, options));
    return finishByMeasuring(ledger, benchOf(options), lock);
  });

/** Undoes the pending attempt's change, which is kept as a patch. The attempt stays pending. */
export const optimizeRestore = (options: LedgerOptions): Promise<LedgerStatus & { patch: string | null }> =>
  inLedger(options, async (ledger) => ({ ...statusOf(ledger), patch: await restoreAttempt(ledger) }));

/** Verifies that another attempt can begin. A `config` is only compared with the frozen one. */
export const optimizeResume = (options: LedgerOptions & { config?: ConfigSource }): Promise<LedgerStatus> =>
  inLedger(options, async (ledger) => {
    if (options.config !== undefined) assertSameConfig(ledger, options.config);
    await reconcile(ledger);
    assertBudgetLeft(ledger);
    return statusOf(ledger);
  });

/** Verifies the history and the source, whatever budget is left. */
export const optimizeValidate = (options: LedgerOptions): Promise<LedgerStatus> =>
  inLedger(options, async (ledger) => {
    await assertSettled(ledger);
    return statusOf(ledger);
  });

/** Writes hypothesis.md, comparison.md, history.svg and result.json. */
export const optimizeComplete = (
  options: LedgerOptions & { mode?: LifecycleMode },
): Promise<LedgerStatus & { result: string }> =>
  inLedger(options, async (ledger) => {
    const { mode } = checkOptions({ mode: z.enum(MODES).default('campaign') }, options);
    return { ...statusOf(ledger), result: await completeCampaign(ledger, mode) };
  });

/** Reconciles a result, given as a path or a value, with the history. */
export const optimizeAdmit = (options: LedgerOptions & { input: string | object }): Promise<LedgerStatus> =>
  inLedger(options, async (ledger) => {
    await admitResult(ledger, readUserJson('result', resultSchema, options.input));
    return statusOf(ledger);
  });

export function openRunFolder(options: LedgerOptions): RunFolder {
  const { runDir } = checkOptions({ runDir: z.string().min(1) }, options);
  return runFolder(
    { disk: ledgerDisk, checkout: diskCheckout, clock: options.ports?.clock ?? systemClock },
    realPath(runDir),
  );
}

export const timeoutOf = (options: Pick<MeasureOptions, 'timeoutMs'>): number =>
  checkOptions({ timeoutMs: z.number().positive().default(DEFAULT_TIMEOUT_MS) }, options).timeoutMs;

async function inRunFolder<Result>(options: LedgerOptions, work: (run: RunFolder) => Promise<Result>): Promise<Result> {
  try {
    return await work(openRunFolder(options));
  } catch (error) {
    throw toCampaignError(error);
  }
}

const inLedger = <Result>(
  options: LedgerOptions,
  work: (ledger: Ledger, lock: LedgerLock) => Promise<Result>,
): Promise<Result> => inRunFolder(options, (run) => withLedger(run, work));

export const checkOptions = <Shape extends z.ZodRawShape>(
  shape: Shape,
  options: object,
): z.output<z.ZodObject<Shape>> =>
  checkOrRefuse(z.object(shape), options, (cause) => `An option is not valid: ${cause}.`);

const benchOf = (options: LedgerOptions & MeasureOptions): Bench => ({
  jobs: options.ports?.jobs ?? createProcessJobs(),
  files: ledgerDisk,
  // On native Windows, the `bash` on the path may be WSL's, which sees another file system.
  shellArgv: process.platform === 'win32' ? (command) => ['sh', '-c', command] : stepArgv,
  timeoutMs: timeoutOf(options),
  signal: options.signal ?? new AbortController().signal,
});

function assertSameConfig({ frozen }: Ledger, given: ConfigSource): void {
  const proposed = readUserJson('config', configSchema, given);
  const changed = configSchema
    .keyof()
    .options.filter((key) => JSON.stringify(proposed[key]) !== JSON.stringify(frozen.config[key]));
  if (changed.length === 0) return;
  refuse(
    `The config differs from the frozen one in ${changed.join(', ')}. Resume without it, or start a new campaign.`,
  );
}
