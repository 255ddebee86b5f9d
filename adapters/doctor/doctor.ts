import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { probedUnits } from '../../actors/agents/caller.ts';
import { type Backend, createProbe, seatKey } from '../../actors/agents/probes.ts';
import { createEvidence } from '../../actors/records/evidence.ts';
import { commanderOf, DEFAULT_CHOICES } from '../../machines/commander/choices.ts';
import { allOpenings } from '../../machines/commander/openings.ts';
import { type Models, STANDARD_MODELS } from '../../machines/round/roster.ts';
import { describeFleet, seatedFleet } from '../../machines/round/seating.ts';
import { createVault } from '../git/vault.ts';
import { chosenModels } from '../models/models-file.ts';
import { type CampaignOptions, openingsOf } from '../wiring/campaign-options.ts';
import { portsOf } from '../wiring/ports.ts';
import { createLocalWorker } from '../worker/local-worker.ts';
import { checkBackend } from './backend-checks.ts';
import { type Checkup, healthy } from './checkup.ts';
import { checkGit, checkRepository, checkSandbox } from './machine-checks.ts';

export type DoctorOptions = Pick<
  CampaignOptions,
  'repo' | 'models' | 'units' | 'sandbox' | 'open' | 'commander' | 'env' | 'signal'
>;

/** Checks Git, the repository, the sandbox and the backends. Each backend gets two very small calls. */
export async function runDoctor(options: DoctorOptions = {}): Promise<Checkup[]> {
  const { repo = '.', sandbox: isWanted = true, env = process.env } = options;
  const models = chosenModels(options) ?? STANDARD_MODELS;
  const fleet = seatedFleet(models);
  const [git, sandbox] = await Promise.all([checkGit(env), checkSandbox(isWanted, env)]);
  const repository = git.health === 'ok' ? [await checkRepository(resolve(repo))] : [];
  const seated = fleet ? [healthy('fleet', describeFleet(fleet))] : [];
  return [git, ...repository, sandbox, ...seated, ...(await checkBackends(options, models, sandbox.health === 'ok'))];
}

async function checkBackends(options: DoctorOptions, models: Models, isConfined: boolean): Promise<Checkup[]> {
  const {
    units = DEFAULT_CHOICES.units,
    commander = DEFAULT_CHOICES.commander,
    env = process.env,
    signal = new AbortController().signal,
  } = options;
  const state = realpathSync(mkdtempSync(join(tmpdir(), 'campaign-doctor-')));
  const { jobs, clock, files, agentsFor, sandboxing } = portsOf({ env });
  const worker = createLocalWorker({
    state,
    jobs,
    ...sandboxing,
    agents: agentsFor(units),
    vault: createVault({ repo: '.', state }),
    confinement: isConfined ? { ...allOpenings(openingsOf(options)), hidden: [state] } : undefined,
  });
  const probe = createProbe({ worker, clock, evidence: createEvidence(files, state) });
  const seats: Backend[] = [
    ...probedUnits(models).map((seat) => ({ role: 'unit' as const, ...seat })),
    { role: 'judge', ...commanderOf(models, { commander }) },
  ];
  const distinct = new Map(seats.map((seat) => [seatKey(seat) ?? seat.role, seat]));
  try {
    return await Promise.all(
      [...distinct.values()].map((seat) =>
        checkBackend(seat, seat.program ?? (seat.role === 'unit' ? units : 'claude'), { worker, probe, env, signal }),
      ),
    );
  } finally {
    await jobs.endAll(state);
    rmSync(state, { recursive: true, force: true });
  }
}
