import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ATTEMPTS_FOLDER } from '../../actors/optimizer/run-folder.ts';
import type { CampaignOverview } from '../../machines/overview/overview.ts';
import { type Site, siteOf } from '../../machines/round/sites.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { readRecord } from '../jobs/record.ts';

const AREAS = [STATE_FOLDER.planning, STATE_FOLDER.phases, STATE_FOLDER.final, { name: ATTEMPTS_FOLDER }];
const NUMERIC_ROUND = new RegExp(`^${ATTEMPTS_FOLDER}/\\d+`);
const ATTEMPT = /^call-\d+$/;
/** A step's test runs, which are most of its folders. */
const CHECKS = /\/\d{2,}-[a-z-]+\/checks$/;

/** One question to one model: a unit's in a round, or a judge's. */
export interface FoundAgent extends Site {
  /** Its evidence folder, which has a folder for each attempt. */
  key: string;
  /** `01` to `10`, `sl` or `cmdr`. */
  unit: string;
  /** Of its latest attempt. Null while it has none. */
  startedAt: number | null;
}

export const attemptFolder = (state: string, key: string, number: number): string => join(state, key, `call-${number}`);

export const hasAttempt = (state: string, key: string, number: number): boolean =>
  beganAt(attemptFolder(state, key, number)) !== undefined;

export function attemptCount(state: string, key: string): number {
  let count = 0;
  while (hasAttempt(state, key, count + 1)) count++;
  return count;
}

/** Every agent that has evidence or is about to start, the latest last. It reads folders, so it serves every release. */
export function findAgents(overview: CampaignOverview & { state: string }): FoundAgent[] {
  const { state } = overview;
  const keys = new Set([...AREAS.flatMap(({ name }) => keysUnder(state, name)), ...awaitedUnits(overview)]);
  const order = ({ startedAt }: FoundAgent): number => startedAt ?? Number.MAX_SAFE_INTEGER;
  return [...keys].map((key) => agentAt(state, key)).sort((a, b) => order(a) - order(b));
}

/** The keys of the units that a running campaign has yet to hear from. */
export function awaitedUnits({ status, round, squads }: CampaignOverview): string[] {
  const rounds = [round, ...squads.map((squad) => (squad.status === 'running' ? squad.round : null))];
  return (status === 'running' ? rounds : []).flatMap(
    (each) =>
      each?.units
        .filter(({ state }) => state !== 'scoring' && state !== 'done')
        .map(({ unit }) => `${each.key}/units/${unit}`) ?? [],
  );
}

function keysUnder(state: string, key: string): string[] {
  const entries = CHECKS.test(key) ? [] : orUndefined(() => readdirSync(join(state, key), { withFileTypes: true }));
  const folders = (entries ?? []).filter((entry) => entry.isDirectory()).map(({ name }) => name);
  const isAgent = folders.some((name) => ATTEMPT.test(name)) && hasAttempt(state, key, 1);
  return isAgent ? [key] : folders.flatMap((name) => keysUnder(state, `${key}/${name}`));
}

function agentAt(state: string, key: string): FoundAgent {
  const [round] = NUMERIC_ROUND.exec(key) ?? [];
  const site: Site = round ? { folder: round, step: 'generate' } : siteOf(key);
  const unit = /\/units\/(\d\d)$/.exec(key)?.[1] ?? (site.place?.lineage === undefined ? 'cmdr' : 'sl');
  return { ...site, key, unit, startedAt: beganAt(attemptFolder(state, key, attemptCount(state, key))) ?? null };
}

/** An agent that is no process has only its prompt. */
function beganAt(folder: string): number | undefined {
  const prompt = statSync(join(folder, 'prompt.md'), { throwIfNoEntry: false });
  return readRecord(folder)?.startedAt ?? (prompt && Math.floor(prompt.mtimeMs));
}
