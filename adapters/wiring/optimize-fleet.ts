import { createBackends } from '../../actors/agents/backends.ts';
import { createCaller } from '../../actors/agents/caller.ts';
import { createChecker } from '../../actors/checks/checker.ts';
import { createFairRuns } from '../../actors/checks/fair-runs.ts';
import { createScoringSlots } from '../../actors/checks/scoring-slots.ts';
import type { Fleet } from '../../actors/optimizer/fleet/fleet.ts';
import { readLedger } from '../../actors/optimizer/ledger.ts';
import type { RunFolder } from '../../actors/optimizer/run-folder.ts';
import type { Agents } from '../../actors/ports/agents.ts';
import type { Confinement } from '../../actors/ports/jobs.ts';
import type { Workspace } from '../../actors/ports/workspaces.ts';
import { systemProcessor } from '../clock/system-processor.ts';
import { readFitness } from '../fitness/read-fitness.ts';
import { createVault } from '../git/vault.ts';
import { readGit } from '../ledger/read-git.ts';
import { stateHome } from '../store/state-home.ts';
import { createWorkspaces } from '../workspaces/pool.ts';

interface FleetSettings
  extends Pick<Fleet, 'state' | 'jobs' | 'effects' | 'roundClock' | 'timeoutMs' | 'explores' | 'mode'> {
  agents: Agents;
  sandbox: boolean;
  setup: string | undefined;
}

/** Joins the parts that every round uses to the ledger of a numeric campaign. */
export async function createFleet(run: RunFolder, root: string, settings: FleetSettings): Promise<Fleet> {
  const { state, jobs, setup, timeoutMs } = settings;
  const gitFolder = await readGit(root, ['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const hidden = [run.path(), root, stateHome(), gitFolder.toString().trimEnd()];
  const confine = (workspace?: Workspace): Confinement | undefined =>
    settings.sandbox
      ? { writable: workspace ? [workspace.path] : [], readable: workspace?.readable ?? [], hidden }
      : undefined;
  const workspaces = createWorkspaces({
    state,
    jobs,
    setup: () => (setup ? { command: setup, timeoutMs, confinement: confine() } : undefined),
  });
  const processor = systemProcessor();
  const parts = { ...settings, files: run.disk, clock: run.clock, workspaces, confine };
  const backends = createBackends({ ...parts, confine: (path) => confine({ path, readable: [] }) });
  return {
    ...parts,
    backends,
    vault: createVault({ repo: root, state }),
    caller: createCaller({ ...parts, backends }),
    checker: createChecker({
      ...parts,
      readFitness,
      fairRuns: createFairRuns({ ...parts, processor, slots: createScoringSlots(processor.cores) }),
    }),
    ledger: () => readLedger(run),
  };
}
