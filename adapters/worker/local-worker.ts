import { join } from 'node:path';
import type { Agents } from '../../actors/ports/agents.ts';
import type { Confinement, Job, Jobs } from '../../actors/ports/jobs.ts';
import type { Vault } from '../../actors/ports/vault.ts';
import type { WatchChore, Worker } from '../../actors/ports/worker.ts';
import { createFairRuns } from '../../actors/scoring/fair-runs.ts';
import { createScoringSlots } from '../../actors/scoring/scoring-slots.ts';
import { OPEN, servicesIn } from '../../machines/commander/destinations.ts';
import { isWithin } from '../../machines/paths.ts';
import { systemProcessor } from '../clock/system-processor.ts';
import { diskFiles } from '../disk/disk-files.ts';
import type { OriginOptions } from '../git/origin/origin.ts';
import { subjectOf } from '../jobs/command.ts';
import { socketPaths } from '../sandbox/files/system.ts';
import { trace } from '../sandbox/parts/paths.ts';
import { describeCredentials } from '../sandbox/withheld.ts';
import { createWorkspaces } from '../workspaces/pool.ts';
import type { Setup } from '../workspaces/setup-recipes.ts';
import { createAgentRunner } from './agent-runner.ts';
import { type CheckRun, createCheckRunner } from './check-runner.ts';
import { watchedPool } from './chores.ts';
import { createRoutes } from './routes.ts';
import type { Workplace } from './workplace.ts';

interface LocalWorkerOptions {
  /** Keys are paths in this folder. */
  state: string;
  jobs: Jobs;
  agents: Agents;
  vault: Vault;
  /** What every job may touch, beside its own workspace. Undefined with no sandbox. */
  confinement: Confinement | undefined;
  /** What jobs inherit, when `jobs` is this package's own. An embedder's jobs are theirs to confine. */
  env?: NodeJS.ProcessEnv;
  /** Whether the agents are programs in those jobs, which have to be let through to their backends. */
  routesAgents?: boolean;
  setup?: Omit<Setup, 'confinement'>;
  /** The repository that workspaces are clones of. */
  origin?: OriginOptions;
  /** How many checks may run at once: by default one for each core, and one more that is urgent. */
  scoring?: number;
  watch?: WatchChore;
}

const ANY_JOB: Job = { folder: '/', argv: ['sh'], cwd: '/', credentials: false, timeoutMs: 0 };

/** Serves the seam on this machine, from a pool of workspaces. */
export function createLocalWorker(options: LocalWorkerOptions): Worker {
  const { state, jobs, agents, vault, confinement, env, routesAgents, setup, origin, scoring } = options;
  const { network = [] } = confinement ?? {};
  const sandboxedEnv = confinement && env;
  const routes = confinement && routesAgents && !network.includes(OPEN) ? createRoutes(state) : undefined;
  const processor = systemProcessor();
  const limit = confinement && sharesService(confinement) ? 1 : scoring;
  const [count, spare] = limit === undefined ? [processor.cores, 1] : [limit, 0];
  const slots = createScoringSlots(count, spare);
  const fairRuns = createFairRuns<CheckRun>({
    slots,
    processor,
    files: diskFiles,
    sharesPorts: !sandboxedEnv || network.includes(OPEN),
  });
  const withheld = setup && confinement && env && describeCredentials(subjectOf(ANY_JOB, confinement, env));
  const watch: WatchChore = options.watch ?? ((_key, _chore, work) => work);
  // An embedder's agents work outside the sandbox, where there is neither the common path nor an overlay.
  const sandbox = sandboxedEnv && routesAgents ? { env: sandboxedEnv } : undefined;
  const pool = { state, origin, sandbox, setup: () => setup && { ...setup, confinement, withheld } };
  const workspaces = watchedPool((watched) => createWorkspaces({ ...pool, jobs: watched }), jobs, watch);
  const confine: Workplace['confine'] = (purpose, writable, readable, provided) =>
    confinement && {
      ...confinement,
      ...provided,
      purpose,
      writable: [...confinement.writable, ...writable],
      readable: [...confinement.readable, ...readable],
    };
  const workplace = { state, workspaces, confine, sandboxedEnv, setupCommand: setup?.command, watch };
  return {
    ...createAgentRunner(workplace, agents, vault, routes),
    runChecks: createCheckRunner(workplace, jobs, fairRuns),
    hasQueue: slots.hasQueue,
    withholdsCredentials: () => Boolean(withheld),
    release: workspaces.release,
    diskUse: () => workspaces.diskUse(count + spare),
    freeDisk: workspaces.shrink,
    async endAll(key) {
      await jobs.endAll(join(state, key));
      workspaces.release(key);
    },
  };
}

/** A port on loopback, or a Unix socket among the listed paths. */
function sharesService({ network, readable, writable }: Confinement): boolean {
  const listed = [...readable, ...writable].flatMap((path) => trace(path)?.path ?? []);
  const isListed = (socket: string): boolean => listed.some((path) => isWithin(trace(socket)?.path ?? socket, path));
  return (
    servicesIn(network).length > 0 ||
    (listed.length > 0 && process.platform === 'linux' && socketPaths().some(isListed))
  );
}
