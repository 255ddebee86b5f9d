import { join } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import type { Frontier } from '../../machines/succession/frontier.ts';
import { FORMATS } from '../migrations/formats.ts';
import type { Files } from '../ports/files.ts';
import { digest } from '../records/hash.ts';
import { readUpgraded, writeSealed } from '../records/sealed-file.ts';

const SUFFIX = '.frontier.json';

/** An arm's name is any text. The words are for people; the hash keeps arms apart, also where case is ignored. */
export function frontierPath(folder: string, arm: string): string {
  const words = arm.toLowerCase().match(/[a-z0-9]+/g) ?? ['arm'];
  return join(folder, `${words.join('-').slice(0, 60)}-${digest(arm).slice(0, 16)}${SUFFIX}`);
}

export const readFrontier = (files: Pick<Files, 'read'>, folder: string, arm: string): Frontier | undefined =>
  readAt(files, folder, frontierPath(folder, arm));

export const readFrontiers = (files: Pick<Files, 'read' | 'list'>, folder: string): Frontier[] =>
  files
    .list(folder)
    .filter((name) => name.endsWith(SUFFIX))
    .flatMap((name) => readAt(files, folder, join(folder, name)) ?? []);

export const writeFrontier = (files: Files, folder: string, frontier: Frontier): void =>
  writeSealed(files, frontierPath(folder, frontier.arm), frontier);

function readAt(files: Pick<Files, 'read'>, folder: string, path: string): Frontier | undefined {
  const frontier = readUpgraded<Frontier>(files, path, FORMATS.frontier);
  if (!frontier || path === frontierPath(folder, frontier.arm)) return frontier;
  throw new CampaignError(
    'BAD_STATE',
    `${path} holds the frontier of ${JSON.stringify(frontier.arm)}, which belongs in ${frontierPath(folder, frontier.arm)}. It was left as it is; move it away.`,
  );
}
