import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Files } from '../ports/files.ts';
import { shortHash } from './hash.ts';

const MOST_NAMED_PATHS = 20;

const keyOf = (candidate: string): string => STATE_FOLDER.dropped.key(`${shortHash(candidate)}.json`);

/** Short enough for a snapshot or a prompt. A last entry counts the rest. */
export const shortlist = (paths: string[]): string[] =>
  paths.length > MOST_NAMED_PATHS + 1
    ? [...paths.slice(0, MOST_NAMED_PATHS), `and ${paths.length - MOST_NAMED_PATHS} more`]
    : paths;

/** The paths that were left out of a candidate, for whoever judges it. */
export const droppedFrom = (evidence: Pick<Files, 'read'>, candidate: string): string[] =>
  JSON.parse(evidence.read(keyOf(candidate)) || '[]');

export function keepDropped(evidence: Pick<Files, 'read' | 'write'>, candidate: string, paths: string[]): void {
  const all = [...new Set([...droppedFrom(evidence, candidate), ...paths])];
  evidence.write(keyOf(candidate), JSON.stringify(all));
}
