import * as z from 'zod';
import { declareFleet, frozenModelsError, refuseStandardOptions } from '../../actors/agents/seated-models.ts';
import { keepAccounts } from '../../actors/campaign/accounts.ts';
import { noticingAgents } from '../../actors/campaign/noticed-work.ts';
import { createNotices } from '../../actors/campaign/notices.ts';
import type { Halt } from '../../actors/host/host.ts';
import {
  type Blueprint,
  endedBy,
  type Preparation,
  type Run,
  type RunOptions,
  startRun,
} from '../../actors/host/run.ts';
import { createOptimizerActor } from '../../actors/optimizer/fleet/optimizer-actor.ts';
import { assertFleetMayRun, hasCalledUnits } from '../../actors/optimizer/fleet/preparing.ts';
import { importCheckout } from '../../actors/optimizer/fleet/trees.ts';
import { type Ledger, type LedgerStatus, lockCampaign, readLedger, statusOf } from '../../actors/optimizer/ledger.ts';
import { FLEET_FOLDER, RESULT, type RunFolder } from '../../actors/optimizer/run-folder.ts';
import type { LedgerLock } from '../../actors/ports/ledger-disk.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { announcedTimeout } from '../../machines/arbiter/machine.ts';
import { onEndSchema, UNITS_PROGRAMS, type UnitsProgram } from '../../machines/commander/choices.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { allOpenings, type Openings } from '../../machines/commander/openings.ts';
import type { OptimizerEvent } from '../../machines/optimizer/events.ts';
import type { AttemptRecord } from '../../machines/optimizer/ledger.ts';
import type { OptimizerContext, optimizerMachine } from '../../machines/optimizer/machine.ts';
import { formatMetric } from '../../machines/optimizer/metric.ts';
import { overviewOf } from '../../machines/overview/fold.ts';
import { type Models, STANDARD_MODELS } from '../../machines/round/roster.ts';
import { isSameFleet } from '../../machines/round/seating.ts';
import type { Spending } from '../../machines/round/spend.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Timed } from '../../machines/time.ts';
import { withoutSeatKeys } from '../agents/command/keyless-jobs.ts';
import { solPassClockFrom } from '../clock/sol-pass-clock.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { createVault } from '../git/vault.ts';
import { readGit } from '../ledger/read-git.ts';
import { chosenModels, type ModelsOptions } from '../models/models-file.ts';
import { createPrograms } from '../processes/programs.ts';
import { stateHome } from '../store/state-home.ts';
import { createLocalWorker } from '../worker/local-worker.ts';
import { removeTrees } from '../workspaces/removal.ts';
import { type CampaignOptions, openingsOf } from './campaign-options.ts';
import { type OnEndChoice, type OnEndOptions, onEndGiven, withOnEnd } from './on-end.ts';
import { checkOptions, openRunFolder, timeoutOf } from './optimize-ledger.ts';
import { type PortOptions, portsOf, requirePosix, requireSandbox } from './ports.ts';

const ROUND_TIMEOUT_MS = 20 * 60_000;

export interface OptimizerOptions extends ModelsOptions, RunOptions, PortOptions, OnEndOptions {
  /** A campaign that `optimizeInit` made. Starting again on it resumes. */
  runDir: string;
  /** Goes on past a kept result, until the budget is spent. */
  explore?: boolean;
  /** True by default. */
  sandbox?: boolean;
  /** What to open to confined jobs, as a plan's `sandbox` key does. It adds to what earlier runs opened. */
  open?: CampaignOptions['open'];
  /** This and `setup` are remembered. */
  units?: UnitsProgram;
  /** Prepares a workspace, such as `npm ci`. */
  setup?: string;
  /** For one run of the metric, the guard or `setup`. An hour by default. */
  timeoutMs?: number;
  /** Twenty minutes by default. */
  roundTimeoutMs?: number;
}

export interface OptimizerResult extends LedgerStatus {
  status: 'complete' | 'not-achieved' | Exclude<Halt, 'settled'>;
  message: string;
  baseline_metric: number;
  records: AttemptRecord[];
  /** The path of result.json, once the campaign has ended. */
  result: string | null;
  /** What the fleets have cost, over all runs. */
  spend: Spending;
}

const settingsShape = {
  explore: z.boolean().default(false),
  sandbox: z.boolean().default(true),
  units: z.enum(UNITS_PROGRAMS).optional(),
  setup: z.string().optional(),
  onEnd: onEndSchema.optional(),
  roundTimeoutMs: z.number().positive().default(ROUND_TIMEOUT_MS),
};

type Remembered = Pick<OptimizerOptions, 'units' | 'setup'> & {
  open?: Openings;
  models: Models;
  ownTree?: string;
  choices?: OnEndChoice;
};

/** Lets fleets make the attempts of a numeric campaign. */
export function startOptimizer(options: OptimizerOptions): Run<OptimizerEvent, OptimizerResult> {
  const ports = portsOf(options);
  let lock: LedgerLock | undefined;
  let state: string | null = null;
  let loaded: Remembered | undefined;
  let spent: (() => Spending) | undefined;
  const { send: _, ...handle } = startRun<typeof optimizerMachine, OptimizerEvent, OptimizerResult>({
    signal: options.signal,
    inspect: options.inspect,
    ports,
    async prepare(preparation) {
      const run = openRunFolder(options);
      state = run.path();
      lock = lockCampaign(run);
      const blueprint = await prepareOptimizer(run, lock, options, ports, preparation);
      loaded = blueprint.extras?.() as Remembered;
      spent = blueprint.spent;
      return blueprint;
    },
    lastEvent(ending) {
      if ('error' in ending) return { ...endedBy(ending.error), state, spend: spent && orUndefined(spent) };
      const { status, message, spend } = ending.result;
      return { type: 'campaign.ended', state, status, message, spend };
    },
  });
  const release = (): void => lock?.release();
  handle.result.then(release, release);
  return withOnEnd(handle, options, () => loaded?.choices);
}

async function prepareOptimizer(
  run: RunFolder,
  lock: LedgerLock,
  options: OptimizerOptions,
  { env, clock, jobs, agentsFor, sandboxing }: ReturnType<typeof portsOf>,
  { own, effects, record, tell }: Preparation<OptimizerEvent>,
): Promise<Blueprint<typeof optimizerMachine, OptimizerResult> & { spent(): Spending }> {
  const { explore, sandbox, roundTimeoutMs, ...given } = checkOptions(settingsShape, options);
  const timeoutMs = timeoutOf(options);
  const chosen = chosenModels(options);
  const roundClock = { ...announcedTimeout(roundTimeoutMs), ...solPassClockFrom(env) };
  requirePosix();
  const ledger = readLedger(run);
  await assertFleetMayRun(ledger);
  if (sandbox) await requireSandbox(options);

  lock.sign();
  const state = run.path(FLEET_FOLDER);
  const owned = own(state);
  const saved = owned.load();
  const journal = () => owned.events() as Timed<CampaignEvent>[];
  const remembered = saved?.extras as Remembered | undefined;
  const { units = remembered?.units ?? 'claudex', setup = remembered?.setup } = given;
  const evidence = createEvidence(run.disk, state);
  const stored = remembered?.models ?? STANDARD_MODELS;
  const models = chosen && !isSameFleet(stored, chosen) ? chosen : stored;
  if (models !== stored && remembered && hasCalledUnits(evidence, ledger))
    throw frozenModelsError(run.path(), stored, 'start another campaign with "campaign optimize init"');
  refuseStandardOptions(models, given);
  declareFleet(models, evidence, effects.announce);
  const choices = { ...remembered?.choices, ...onEndGiven(given) };
  const { root } = ledger.frozen;
  const open = allOpenings(remembered?.open, openingsOf(options));
  const gitFolder = await readGit(root, ['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const hidden = [run.path(), root, stateHome(), gitFolder.toString().trimEnd()];
  const vault = createVault({ repo: root, state });
  // After the first attempt, the checkout may hold a model's work.
  const isUntouched = !ledger.pending && ledger.records.length === 0;
  const ownTree = isUntouched && setup ? await importCheckout(vault, ledger) : remembered?.ownTree;
  // Notices are not stored, so that no write to disk disturbs a measurement.
  const notice = createNotices({ clock, announce: tell });
  const local = createLocalWorker({
    state,
    jobs: withoutSeatKeys(jobs, models, env),
    vault,
    ...sandboxing,
    agents: agentsFor(units),
    confinement: sandbox ? { ...open, hidden } : undefined,
    setup: setup ? { command: setup, timeoutMs, ownTree: async () => ownTree } : undefined,
    watch(key, chore, work) {
      if (typeof chore === 'string') return notice({ key, kind: chore, subject: chore === 'setup' ? setup : '' }, work);
      const kind = chore.command === ledger.frozen.config.guard_cmd ? 'guard' : 'metric';
      return notice({ key, kind, subject: chore.command }, work);
    },
  });
  const { worker, close } = keepAccounts(noticingAgents(local, notice), effects, models, journal());
  const spent = (): Spending => spendIn(journal());
  const mode = ledger.pending || ledger.records.length > 0 ? 'resume' : 'campaign';
  return {
    machine: createOptimizerActor(
      { evidence, vault, worker, effects, roundClock, timeoutMs, ledger: () => readLedger(run) },
      { models, mode, explores: explore },
    ),
    spent,
    snapshot: snapshotOfPendingAttempt(ledger, saved),
    extras: (): Remembered => ({ units, setup, open, models, ownTree, choices }),
    async conclude(halt, _snapshot, _signal, need) {
      if (halt !== 'detached') (await close()).forEach(record);
      if (halt === 'settled') await removeTrees(createPrograms(), state, [STATE_FOLDER.workspaces.name]);
      return { ...resultOf(readLedger(run), halt), spend: spent(), ...(need && { message: need }) };
    },
  };
}

/** This journal names no version, so all its units are read as 0.1.0 wrote them. Only those before any `call.ended` were. */
function spendIn(events: Timed<CampaignEvent>[]): Spending {
  const first = events.findIndex(({ type }) => type === 'call.ended');
  return overviewOf(events.filter(({ type }, index) => first < 0 || index < first || type === 'call.ended')).spend;
}

/** Between attempts the ledger alone says where the campaign stands, and the user may have added to it. */
function snapshotOfPendingAttempt({ pending }: Ledger, saved: SavedState | undefined): unknown {
  const { context } = (saved?.snapshot ?? {}) as { context?: OptimizerContext };
  return pending && context?.spec && context.iteration === pending.iteration ? saved?.snapshot : undefined;
}

function resultOf(ledger: Ledger, halt: Halt): Omit<OptimizerResult, 'spend'> {
  const { frozen, records, run } = ledger;
  const status = statusOf(ledger);
  const facts = { ...status, baseline_metric: frozen.baseline_metric, records };
  if (halt !== 'settled')
    return {
      ...facts,
      status: halt,
      result: null,
      message: `The run was ${halt}. The same command goes on from here.`,
    };
  const result = run.path(RESULT);
  if (!records.some(({ decision }) => decision === 'kept')) {
    const message = 'The budget is spent, and no attempt was kept. The source is as it was.';
    return { ...facts, status: 'not-achieved', result, message };
  }
  const gain = `The metric went from ${formatMetric(frozen.baseline_metric)} to ${formatMetric(status.best_metric)}. The change is in ${frozen.root}, uncommitted.`;
  const more =
    status.remaining_iterations > 0
      ? ` --explore goes on with the rest of the budget (${status.remaining_iterations}).`
      : '';
  return { ...facts, status: 'complete', result, message: gain + more };
}
