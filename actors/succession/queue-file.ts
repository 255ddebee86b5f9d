import { join } from 'node:path';
import type { Frontier, Successor } from '../../machines/succession/frontier.ts';
import { FORMATS, versionOf } from '../migrations/formats.ts';
import type { Files } from '../ports/files.ts';
import { readUpgraded, writeSealed } from '../records/sealed-file.ts';

export interface QueuedSuccessor extends Successor {
  arm: string;
}

interface Queue {
  version: number;
  successors: QueuedSuccessor[];
}

const queuePath = (folder: string): string => join(folder, 'queue.json');

/** Every successor minted under `folder`, oldest first. */
export const readQueue = (files: Pick<Files, 'read'>, folder: string): QueuedSuccessor[] =>
  readUpgraded<Queue>(files, queuePath(folder), FORMATS.queue)?.successors ?? [];

/** Adds the arm's successors that the queue lacks. It never yields, so arms that settle together lose no row. */
export function enqueueSuccessors(files: Files, folder: string, { arm, runs }: Frontier): void {
  const queued = readQueue(files, folder);
  const parents = new Set(queued.filter((row) => row.arm === arm).map((row) => row.parent));
  const missing = runs.flatMap(({ id, successor }) => (successor && !parents.has(id) ? { arm, ...successor } : []));
  const queue: Queue = { version: versionOf(FORMATS.queue), successors: [...queued, ...missing] };
  if (missing.length > 0) writeSealed(files, queuePath(folder), queue);
}
