import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createProbe } from '../../actors/agents/probes.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { DEFAULT_CHOICES } from '../../machines/commander/choices.ts';
import { allOpenings } from '../../machines/commander/openings.ts';
import { STANDARD_MODELS } from '../../machines/round/roster.ts';
import { createVault } from '../git/vault.ts';
import { type CampaignOptions, openingsOf } from '../wiring/campaign-options.ts';
import { portsOf } from '../wiring/ports.ts';
import { createLocalWorker } from '../worker/local-worker.ts';
import { checkBackend } from './backend-checks.ts';
import type { Checkup } from './checkup.ts';
import { checkGit, checkRepository, checkSandbox } from './machine-checks.ts';

export type DoctorOptions = Pick<
  CampaignOptions,
  'repo' | 'units' | 'sandbox' | 'open' | 'commander' | 'env' | 'signal'
>;

/** Checks Git, the repository, the sandbox and both backends. Each backend gets one very small call. */
export async function runDoctor(options: DoctorOptions = {}): Promise<Checkup[]> {
  const { repo = '.', sandbox: isWanted = true, env = process.env } = options;
  const [git, sandbox] = await Promise.all([checkGit(env), checkSandbox(isWanted, env)]);
  const repository = git.health === 'ok' ? [await checkRepository(resolve(repo))] : [];
  return [git, ...repository, sandbox, ...(await checkBackends(options, sandbox.health === 'ok'))];
}

async function checkBackends(options: DoctorOptions, isConfined: boolean): Promise<Checkup[]> {
  const {
    units = DEFAULT_CHOICES.units,
    commander = DEFAULT_CHOICES.commander,
    env = process.env,
    signal = new AbortController().signal,
  } = options;
  const state = realpathSync(mkdtempSync(join(tmpdir(), 'campaign-doctor-')));
  const { jobs, clock, files, agentsFor } = portsOf({ env });
  const worker = createLocalWorker({
    state,
    jobs,
    agents: agentsFor(units),
    vault: createVault({ repo: '.', state }),
    confinement: isConfined ? { ...allOpenings(openingsOf(options)), hidden: [state] } : undefined,
  });
  const probe = createProbe({ worker, clock, evidence: createEvidence(files, state) });
  try {
    return await Promise.all([
      checkBackend({ role: 'unit', model: STANDARD_MODELS.lead.model, program: units, probe, env, signal }),
      checkBackend({ role: 'judge', model: commander, program: 'claude', probe, env, signal }),
    ]);
  } finally {
    await jobs.endAll(state);
    rmSync(state, { recursive: true, force: true });
  }
}
