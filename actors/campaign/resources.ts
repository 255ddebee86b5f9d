import { join } from 'node:path';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { Place } from '../../machines/round/result.ts';
import { type Backends, createBackends } from '../agents/backends.ts';
import { type Caller, createCaller } from '../agents/caller.ts';
import { type Checker, createChecker } from '../checks/checker.ts';
import { createFairRuns } from '../checks/fair-runs.ts';
import { createScoringSlots, type ScoringSlots } from '../checks/scoring-slots.ts';
import type { Effects } from '../host/effects.ts';
import type { Agents } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { Files } from '../ports/files.ts';
import type { ReadFitness } from '../ports/fitness.ts';
import type { Confinement, Jobs } from '../ports/jobs.ts';
import type { Processor } from '../ports/processor.ts';
import type { Repository } from '../ports/repository.ts';
import type { Vault } from '../ports/vault.ts';
import type { Workspace, Workspaces } from '../ports/workspaces.ts';
import type { Arms } from '../succession/succession-actor.ts';
import { createMeter, type Meter } from './meter.ts';
import { createRecords, type Records } from './records.ts';
import type { CampaignExtras, Settings } from './settings.ts';

export interface CampaignPorts {
  clock: Clock;
  files: Files;
  jobs: Jobs;
  agents: Agents;
  processor: Processor;
  repository: Repository;
  vault: Vault;
  workspaces: Workspaces;
  readFitness: ReadFitness;
}

/** All that the effects of one campaign share. */
export interface Resources extends CampaignPorts {
  state: string;
  settings: Settings;
  effects: Effects<CampaignEvent>;
  records: Records;
  meter: Meter;
  backends: Backends;
  caller: Caller;
  slots: ScoringSlots;
  checker: Checker;
  arms: Arms;
  confine(workspace: Workspace): Confinement | undefined;
}

export function createResources(
  ports: CampaignPorts,
  state: string,
  extras: CampaignExtras,
  effects: Effects<CampaignEvent>,
): Resources {
  const { files, clock, processor } = ports;
  const { settings } = extras;
  const records = createRecords(files, state);
  const meter = createMeter(extras, clock);
  const confine = (workspace: Workspace): Confinement | undefined => confinementOf(settings, state, workspace);
  const backends = createBackends({ ...ports, effects, state, confine: (path) => confine({ path, readable: [] }) });
  const slots = createScoringSlots(settings.project.limits.scoring ?? processor.cores);
  effects.listen(meter.count);
  return {
    ...ports,
    state,
    settings,
    effects,
    records,
    meter,
    backends,
    slots,
    confine,
    caller: createCaller({ ...ports, backends }),
    checker: createChecker({ ...ports, state, confine, fairRuns: createFairRuns({ slots, files, processor }) }),
    arms: {
      files,
      folder: join(state, 'arms'),
      resolve: async (arm, reference) =>
        (records.find('run', reference) ?? records.find('report', reference))?.arm === arm,
    },
  };
}

export function confinementOf(settings: Settings, state: string, workspace?: Workspace): Confinement | undefined {
  if (!settings.sandbox) return undefined;
  const { writable, readable } = settings.project.sandbox;
  return {
    writable: [...writable, ...(workspace ? [workspace.path] : [])],
    readable: [...readable, ...(workspace?.readable ?? [])],
    hidden: [state, settings.repo, settings.gitFolder, ...settings.hidden],
  };
}

export const armOf = ({ phase, lineage }: Place): string => `${phase}/${lineage}`;
