import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Source } from '../../actors/campaign/opening.ts';
import { confinementOf } from '../../actors/campaign/resources.ts';
import { type CampaignRun, runCampaign, type Venue } from '../../actors/campaign/run-campaign.ts';
import { sha256, shortHash } from '../../actors/hash.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import { CampaignError } from '../../machines/errors.ts';
import { isWithin } from '../../machines/paths.ts';
import { createProgramAgents } from '../agents/program-agents.ts';
import { systemClock } from '../clock/system-clock.ts';
import { systemProcessor } from '../clock/system-processor.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { realPath } from '../disk/real-path.ts';
import { readFitness } from '../fitness/read-fitness.ts';
import { findCheckoutRoot } from '../git/checkout-root.ts';
import { createRepository } from '../git/user-repository.ts';
import { createVault } from '../git/vault.ts';
import { createProcessJobs } from '../jobs/process-jobs.ts';
import { sandboxProblem } from '../sandbox/availability.ts';
import { diskStore } from '../store/disk-store.ts';
import { campaignsFolder, findCampaign } from '../store/state-home.ts';
import { createWorkspaces } from '../workspaces/pool.ts';
import { type CampaignOptions, requestOf } from './campaign-options.ts';

/** Starts a coding campaign, or resumes the one that its state folder holds. */
export function startCampaign(options: CampaignOptions): CampaignRun {
  const { signal, inspect, env = process.env } = options;
  const { clock = systemClock, store = diskStore, jobs = createProcessJobs({ env }) } = options.ports ?? {};
  return runCampaign({
    signal,
    inspect,
    ports: { clock, store, jobs, files: diskFiles },
    venue: async () => venueOf(options, jobs, env),
  });
}

function venueOf(options: CampaignOptions, jobs: Jobs, env: NodeJS.ProcessEnv): Venue {
  if (process.platform === 'win32')
    throw new CampaignError('BAD_INPUT', 'Fleets need a POSIX system. Run the campaign in WSL.');
  const repo = resolve(options.repo ?? '.');
  const request = requestOf(options, repo, env);
  const state = stateFolderOf(options, repo, request.source);
  return {
    request,
    state,
    repo,
    repository: (folder) => createRepository({ folder, state }),
    async ports(settings) {
      const problem = settings.sandbox && !options.ports?.jobs ? await sandboxProblem(env) : undefined;
      if (problem) throw new CampaignError('NO_SANDBOX', problem);
      const { setup: command, limits } = settings.project;
      const setup =
        command === undefined
          ? undefined
          : { command, timeoutMs: limits.gateTimeout * 1000, confinement: confinementOf(settings, state) };
      return {
        agents: options.ports?.agents ?? createProgramAgents({ jobs, units: settings.units, env }),
        processor: systemProcessor(),
        vault: createVault({ repo: settings.repo, state }),
        workspaces: createWorkspaces({ state, jobs, setup: () => setup }),
        readFitness,
      };
    },
  };
}

function stateFolderOf(options: CampaignOptions, repo: string, source: Source | null): string {
  if (!source)
    return realPath(
      options.state !== undefined && options.ports?.store ? resolve(options.state) : findCampaign(options),
    );
  const name = 'plan' in source ? source.plan.name : `mission-${shortHash(sha256(source.mission))}`;
  const state = realPath(resolve(options.state ?? join(campaignsFolder(repo), name)));
  const root = findCheckoutRoot(repo);
  if (root && isWithin(state, root))
    throw new CampaignError(
      'BAD_INPUT',
      `The state folder ${state} is inside the checkout, which a campaign never touches. Give --state a folder outside it.`,
    );
  if (existsSync(state) && !statSync(state).isDirectory())
    throw new CampaignError('BAD_INPUT', `${state} is a file. Give --state a folder.`);
  return state;
}
