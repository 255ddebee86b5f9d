import { join } from 'node:path';
import type { Settings } from '../../actors/records/settings.ts';
import { commanderOf } from '../../machines/commander/choices.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import type { Place } from '../../machines/round/result.ts';
import { tierOf } from '../../machines/round/roster.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { createProcessTable } from '../jobs/process-table.ts';
import { type JobRecord, readRecord, reread } from '../jobs/record.ts';
import { isWrapperAlive } from '../jobs/sweep.ts';
import { attemptCount, attemptFolder, awaitedUnits, type FoundAgent } from './agent-index.ts';
import { exactName } from './unit-choice.ts';

export interface AgentSummary {
  /** Picks this very agent, when given as the unit. */
  name: string;
  /** `01` to `10`, `sl` or `cmdr`. */
  unit: string;
  model: string;
  place?: Place;
  /** The kind of its round, or the step at which a judge was asked. */
  step: string;
  /** `waiting` has not started, or is between two attempts. `stopped` was culled, or ended with its run. */
  status: 'waiting' | 'working' | 'finished' | 'failed' | 'timeout' | 'stopped';
  /** A unit's tally or status, once it is scored. */
  score: string | null;
  startedAt: number | null;
  /** Its evidence: a folder for each attempt, with the prompt and all that it printed. */
  folder: string;
}

export type Watched = CampaignOverview & { state: string; settings: Pick<Settings, 'models' | 'choices'> };

const table = createProcessTable();

export const isAtWork = (job: JobRecord): boolean => !reread(job).flushed && isWrapperAlive(table, job);

export function summaryOf(campaign: Watched, agent: FoundAgent): AgentSummary {
  const { unit, place, step, startedAt, key } = agent;
  const row = diskFiles.read(join(campaign.state, agent.folder, `result_${unit}.tsv`));
  return {
    name: exactName(agent),
    unit,
    model: modelOf(campaign.settings, agent),
    place,
    step,
    status: statusOf(campaign, agent),
    score: row?.split('\t')[1] ?? null,
    startedAt,
    folder: join(campaign.state, key),
  };
}

/** What the campaign itself has kept of an agent's answer. */
export function keptAnswer(state: string, { key, folder, unit }: FoundAgent): string | undefined {
  return diskFiles.read(join(state, isJudge(unit) ? `${key}/answer.json` : `${folder}/response_${unit}.txt`));
}

/** Whether the campaign still waits for its answer, so that another attempt may follow. */
export function isAwaited(campaign: Watched, agent: FoundAgent): boolean {
  if (!isJudge(agent.unit)) return awaitedUnits(campaign).includes(agent.key);
  const { phase, lineage, generation } = agent.place ?? {};
  const squad = campaign.squads.find((each) => each.lineage === lineage && each.generation === generation);
  const isCurrent = campaign.phases.some(({ id, status }) => id === phase && status === 'running');
  const isAsked = lineage === undefined || (isCurrent && squad?.status === 'running');
  return campaign.status === 'running' && isAsked && keptAnswer(campaign.state, agent) === undefined;
}

const isJudge = (unit: string): boolean => unit === 'sl' || unit === 'cmdr';

function modelOf({ models, choices }: Watched['settings'], { unit, step }: FoundAgent): string {
  if (isJudge(unit)) return (unit === 'sl' ? models.supervisor : commanderOf(models, choices)).model;
  return models[step === 'advise' ? 'advisor' : tierOf('fleet', unit)].model;
}

function statusOf(campaign: Watched, agent: FoundAgent): AgentSummary['status'] {
  const attempts = attemptCount(campaign.state, agent.key);
  const job = readRecord(attemptFolder(campaign.state, agent.key, attempts));
  if (!job && isAwaited(campaign, agent)) return attempts > 0 ? 'working' : 'waiting';
  if (!job) return keptAnswer(campaign.state, agent) ? 'finished' : 'stopped';
  if (isAtWork(job)) return 'working';
  const { reason, exitCode } = reread(job).ending ?? {};
  // A program that lingers after its answer is ended.
  if (exitCode === 0 || diskFiles.size(join(job.folder, 'printed.json'))) return 'finished';
  if (reason === 'timeout') return 'timeout';
  if (isAwaited(campaign, agent)) return 'waiting';
  return reason === 'exited' ? 'failed' : 'stopped';
}
