import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createProbe } from '../../actors/agents/probes.ts';
import { SOL } from '../../machines/round/roster.ts';
import { createProgramAgents } from '../agents/program-agents.ts';
import { systemClock } from '../clock/system-clock.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { checkBackend } from '../doctor/backend-checks.ts';
import type { Checkup } from '../doctor/checkup.ts';
import { checkGit, checkRepository, checkSandbox } from '../doctor/machine-checks.ts';
import { createProcessJobs } from '../jobs/process-jobs.ts';
import type { CampaignOptions } from './campaign-options.ts';

export type DoctorOptions = Pick<CampaignOptions, 'repo' | 'units' | 'sandbox' | 'commander' | 'env' | 'signal'>;

/** Checks Git, the repository, the sandbox and both backends. Each backend gets one very small call. */
export async function runDoctor(options: DoctorOptions = {}): Promise<Checkup[]> {
  const { repo = '.', sandbox: isWanted = true, env = process.env } = options;
  const [git, sandbox] = await Promise.all([checkGit(env), checkSandbox(isWanted, env)]);
  const repository = git.health === 'ok' ? [await checkRepository(resolve(repo))] : [];
  return [git, ...repository, sandbox, ...(await checkBackends(options, sandbox.health === 'ok'))];
}

async function checkBackends(options: DoctorOptions, isConfined: boolean): Promise<Checkup[]> {
  const { units = 'claudex', commander = 'opus', env = process.env, signal = new AbortController().signal } = options;
  const state = realpathSync(mkdtempSync(join(tmpdir(), 'campaign-doctor-')));
  const jobs = createProcessJobs({ env });
  const probe = createProbe({
    agents: createProgramAgents({ jobs, units, env }),
    files: diskFiles,
    clock: systemClock,
    state,
    confine: (folder) => (isConfined ? { writable: [folder], readable: [], hidden: [state] } : undefined),
  });
  try {
    return await Promise.all([
      checkBackend({ role: 'unit', model: SOL, program: units, probe, env, signal }),
      checkBackend({ role: 'judge', model: commander, program: 'claude', probe, env, signal }),
    ]);
  } finally {
    await jobs.endAll(state);
    rmSync(state, { recursive: true, force: true });
  }
}
