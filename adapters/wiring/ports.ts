import type { Agents } from '../../actors/ports/agents.ts';
import type { Clock } from '../../actors/ports/clock.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import type { Store } from '../../actors/ports/store.ts';
import type { UnitsProgram } from '../../machines/commander/choices.ts';
import { CampaignError } from '../../machines/errors.ts';
import { createProgramAgents } from '../agents/program-agents.ts';
import { systemClock } from '../clock/system-clock.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { createProcessJobs } from '../jobs/process-jobs.ts';
import { sandboxProblem } from '../sandbox/availability.ts';
import { diskStore } from '../store/disk-store.ts';

/** The parts of the outside world that an embedder can replace. */
export interface Ports {
  agents?: Agents;
  jobs?: Jobs;
  store?: Store;
  clock?: Clock;
}

export interface PortOptions {
  /** What agents and commands inherit, and where `CLAUDEX` and `CLAUDE` are read. Defaults to the process's own. */
  env?: NodeJS.ProcessEnv;
  ports?: Ports;
}

/** The embedder's ports, and this machine's for the rest. */
export function portsOf({ env = process.env, ports = {} }: PortOptions) {
  const { clock = systemClock, store = diskStore, jobs = createProcessJobs({ env }) } = ports;
  const agentsFor = (units: UnitsProgram): Agents => ports.agents ?? createProgramAgents({ jobs, units, env });
  const sandboxing = ports.jobs ? {} : { env, routesAgents: !ports.agents };
  return { env, sandboxing, clock, store, jobs, agentsFor, files: diskFiles };
}

export function requirePosix(): void {
  if (process.platform === 'win32')
    throw new CampaignError('BAD_INPUT', 'Fleets need a POSIX system. Run this in WSL.');
}

/** An embedder's own jobs are theirs to confine. */
export async function requireSandbox({ env, ports }: PortOptions): Promise<void> {
  const problem = !ports?.jobs && (await sandboxProblem(env));
  if (problem) throw new CampaignError('NO_SANDBOX', problem);
}
