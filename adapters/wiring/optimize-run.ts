import * as z from 'zod';
import type { Halt } from '../../actors/host/host.ts';
import { type Blueprint, type Preparation, type Run, type RunOptions, startRun } from '../../actors/host/run.ts';
import { FLEET_FOLDER } from '../../actors/optimizer/fleet/fleet.ts';
import { createOptimizerActor } from '../../actors/optimizer/fleet/optimizer-actor.ts';
import { assertFleetMayRun } from '../../actors/optimizer/fleet/preparing.ts';
import { type Ledger, type LedgerStatus, lockCampaign, readLedger, statusOf } from '../../actors/optimizer/ledger.ts';
import { RESULT, type RunFolder } from '../../actors/optimizer/run-folder.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import type { LedgerLock } from '../../actors/ports/ledger-disk.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { OptimizerEvent } from '../../machines/optimizer/events.ts';
import type { AttemptRecord } from '../../machines/optimizer/ledger.ts';
import type { OptimizerContext, optimizerMachine } from '../../machines/optimizer/machine.ts';
import { formatMetric } from '../../machines/optimizer/metric.ts';
import { createProgramAgents } from '../agents/program-agents.ts';
import { solPassClockFrom } from '../clock/sol-pass-clock.ts';
import { systemClock } from '../clock/system-clock.ts';
import { createProcessJobs } from '../jobs/process-jobs.ts';
import { createPrograms } from '../processes/programs.ts';
import { sandboxProblem } from '../sandbox/availability.ts';
import { diskStore } from '../store/disk-store.ts';
import { removeTrees } from '../workspaces/removal.ts';
import type { Ports } from './campaign-options.ts';
import { createFleet } from './optimize-fleet.ts';
import { checkOptions, openRunFolder, timeoutOf } from './optimize-ledger.ts';

const ROUND_TIMEOUT_MS = 20 * 60_000;

export interface OptimizerOptions extends RunOptions {
  /** A campaign that `optimizeInit` made. Starting again on it resumes. */
  runDir: string;
  /** Goes on past a kept result, until the budget is spent. */
  explore?: boolean;
  /** True by default. */
  sandbox?: boolean;
  /** This and `setup` are remembered. */
  units?: 'claudex' | 'codex';
  /** Prepares a workspace, such as `npm ci`. */
  setup?: string;
  /** For one run of the metric, the guard or `setup`. An hour by default. */
  timeoutMs?: number;
  /** Twenty minutes by default. */
  roundTimeoutMs?: number;
  /** What jobs inherit, and where `CLAUDEX` is read. */
  env?: NodeJS.ProcessEnv;
  ports?: Ports;
}

export interface OptimizerResult extends LedgerStatus {
  status: 'complete' | 'not-achieved' | Exclude<Halt, 'settled'>;
  message: string;
  baseline_metric: number;
  records: AttemptRecord[];
  /** The path of result.json, once the campaign has ended. */
  result: string | null;
}

const settingsShape = {
  explore: z.boolean().default(false),
  sandbox: z.boolean().default(true),
  units: z.enum(['claudex', 'codex']).optional(),
  setup: z.string().optional(),
  roundTimeoutMs: z.number().positive().default(ROUND_TIMEOUT_MS),
};

type Remembered = Pick<OptimizerOptions, 'units' | 'setup'>;

/** Lets fleets make the attempts of a numeric campaign. */
export function startOptimizer(options: OptimizerOptions): Run<OptimizerEvent, OptimizerResult> {
  const { env = process.env } = options;
  const { clock = systemClock, store = diskStore, jobs = createProcessJobs({ env }) } = options.ports ?? {};
  let lock: LedgerLock | undefined;
  let state: string | null = null;
  const { send: _, ...handle } = startRun<typeof optimizerMachine, OptimizerEvent, OptimizerResult>({
    signal: options.signal,
    inspect: options.inspect,
    ports: { clock, store, jobs },
    async prepare(preparation) {
      const run = openRunFolder(options);
      state = run.path();
      lock = lockCampaign(run);
      return prepareOptimizer(run, lock, { ...options, env, jobs }, preparation);
    },
    lastEvent(ending) {
      if ('result' in ending)
        return { type: 'campaign.ended', state, status: ending.result.status, message: ending.result.message };
      const { isRefusal, message, code } = ending.error;
      return { type: 'campaign.ended', state, status: isRefusal ? 'refused' : 'failed', message, code };
    },
  });
  const release = (): void => lock?.release();
  handle.result.then(release, release);
  return handle;
}

async function prepareOptimizer(
  run: RunFolder,
  lock: LedgerLock,
  options: OptimizerOptions & { env: NodeJS.ProcessEnv; jobs: Jobs },
  { own, effects }: Preparation<OptimizerEvent>,
): Promise<Blueprint<typeof optimizerMachine, OptimizerResult>> {
  const { env, jobs } = options;
  const { explore, sandbox, roundTimeoutMs, ...given } = checkOptions(settingsShape, options);
  const timeoutMs = timeoutOf(options);
  const roundClock = { timeoutMs: roundTimeoutMs, ...solPassClockFrom(env) };
  if (process.platform === 'win32')
    throw new CampaignError('BAD_INPUT', 'Fleets need a POSIX system. Run this in WSL.');
  const ledger = readLedger(run);
  await assertFleetMayRun(ledger);
  const problem = sandbox && !options.ports?.jobs && (await sandboxProblem(env));
  if (problem) throw new CampaignError('NO_SANDBOX', problem);

  lock.sign();
  const state = run.path(FLEET_FOLDER);
  const saved = own(state).load();
  const remembered = saved?.extras as Remembered | undefined;
  const { units = remembered?.units ?? 'claudex', setup = remembered?.setup } = given;
  const fleet = await createFleet(run, ledger.frozen.root, {
    state,
    jobs,
    effects,
    sandbox,
    setup,
    timeoutMs,
    agents: options.ports?.agents ?? createProgramAgents({ jobs, units, env }),
    roundClock,
    explores: explore,
    mode: ledger.pending || ledger.records.length > 0 ? 'resume' : 'campaign',
  });
  return {
    machine: createOptimizerActor(fleet),
    snapshot: snapshotOfPendingAttempt(ledger, saved),
    extras: (): Remembered => ({ units, setup }),
    async conclude(halt) {
      if (halt === 'settled') await removeTrees(createPrograms(), state, ['workspaces']);
      return resultOf(readLedger(run), halt);
    },
  };
}

/** Between attempts the ledger alone says where the campaign stands, and the user may have added to it. */
function snapshotOfPendingAttempt({ pending }: Ledger, saved: SavedState | undefined): unknown {
  const { context } = (saved?.snapshot ?? {}) as { context?: OptimizerContext };
  return pending && context?.spec && context.iteration === pending.iteration ? saved?.snapshot : undefined;
}

function resultOf(ledger: Ledger, halt: Halt): OptimizerResult {
  const { frozen, records, run } = ledger;
  const status = statusOf(ledger);
  const facts = { ...status, baseline_metric: frozen.baseline_metric, records };
  if (halt !== 'settled') {
    return {
      ...facts,
      status: halt,
      result: null,
      message: `The run was ${halt}. The same command goes on from here.`,
    };
  }
  const result = run.path(RESULT);
  if (!records.some(({ decision }) => decision === 'kept')) {
    return {
      ...facts,
      status: 'not-achieved',
      result,
      message: 'The budget is spent, and no attempt was kept. The source is as it was.',
    };
  }
  const gain = `The metric went from ${formatMetric(frozen.baseline_metric)} to ${formatMetric(status.best_metric)}. The change is in ${frozen.root}, uncommitted.`;
  const more =
    status.remaining_iterations > 0
      ? ` --explore goes on with the rest of the budget (${status.remaining_iterations}).`
      : '';
  return { ...facts, status: 'complete', result, message: gain + more };
}
