import { runCampaign } from '../../actors/campaign/run-campaign.ts';
import { solPassClockFrom } from '../../adapters/clock/sol-pass-clock.ts';
import { requirePlan } from '../../adapters/plans/plan-file.ts';
import { choicesSchema } from '../../machines/commander/choices.ts';
import { judgeCampaign } from './oracle.js';
import { createAgentWorker } from './ports/agent-worker.js';
import { createCheckWorker } from './ports/check-worker.js';
import { createVirtualClock, START } from './ports/clock.js';
import { createMemoryFiles } from './ports/files.js';
import { createJobTable } from './ports/jobs.js';
import { createMemoryRepository, ROOT } from './ports/repository.js';
import { createMemoryStore } from './ports/store.js';
import { createMemoryVault } from './ports/vault.js';
import { baseFiles } from './world/code.js';
import { createCommands } from './world/commands.js';
import { createHistory } from './world/history.js';
import { createModels } from './world/models.js';
import { MINUTE, planOf, worldOf } from './world/world.js';

const LONGEST_MS = 30 * 24 * 60 * MINUTE;

/** Runs the real machines and actors in the world of a seed, and judges the result. `tamper` wraps the worker. */
export async function simulate(seed, tamper = (worker) => worker) {
  const world = worldOf(seed);
  const clock = createVirtualClock();
  const history = createHistory(clock);
  const files = createMemoryFiles();
  const store = createMemoryStore(clock);
  const jobs = createJobTable(clock);
  const vault = createMemoryVault(files, (commit) => repository.treeOf(commit));
  const repository = createMemoryRepository(vault, baseFiles(world), history);
  const worker = tamper({
    ...createAgentWorker({ clock, jobs, vault, history, conductOf: createModels(world, history, vault) }),
    ...createCheckWorker({ jobs, vault, runCommand: createCommands(world, history) }),
    endAll: async (key) => jobs.endAll(key),
    release() {},
  });

  const run = runCampaign({
    ports: { clock, store, files, jobs: { endAll: async () => jobs.endAll() } },
    launch: () => ({
      state: '/simulated/state',
      repo: ROOT,
      source: { plan: requirePlan(planOf(world)) },
      choices: choicesSchema.parse({ allow: ['commit'], sandbox: false }),
      plansOnly: false,
      hidden: [],
      solPassClock: solPassClockFrom({}),
    }),
    openRepository: () => repository,
    openWorker: async () => ({ worker, vault }),
  });
  const ending = await endingOf(run, clock);
  const truth = { world, facts: history.facts, filesOf: vault.filesOf };
  return { seed, ...truth, ending, faults: history.faults, events: store.events, ...judgeCampaign(truth, ending) };
}

async function endingOf(run, clock) {
  let ending;
  run.result.then(
    ({ status, message, nextStep }) => {
      ending = { status, message, nextStep };
    },
    (error) => {
      ending = { status: error.isRefusal ? 'refused' : 'failed', message: error.message, stack: error.cause?.stack };
    },
  );
  if (await clock.runUntil(() => ending, START + LONGEST_MS)) return ending;
  void run.stop();
  return { status: 'hung', message: 'It waits for something that never comes.' };
}
