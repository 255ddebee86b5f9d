import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles } from './disk-files.ts';

const journalPath = (folder: string): string => join(folder, 'events.jsonl');

/** Writes events after the first `keptBytes`, and returns the new length. What a crash left beyond them will happen again. */
export function appendToJournal(folder: string, keptBytes: number, events: readonly object[]): number {
  const path = journalPath(folder);
  const size = diskFiles.size(path) ?? 0;
  if (size > keptBytes) truncateSync(path, keptBytes);
  // A power loss can leave less than was written, ending in the middle of a line.
  const lines = (size < keptBytes ? '\n' : '') + events.map((event) => `${JSON.stringify(event)}\n`).join('');
  if (lines) appendFileSync(path, lines);
  return Math.min(size, keptBytes) + Buffer.byteLength(lines);
}

/** Every whole event of a run. Safe while its owner is writing. */
export function readJournal<Event>(folder: string): Event[] {
  const events: Event[] = [];
  for (const line of (diskFiles.read(journalPath(folder)) ?? '').split('\n')) {
    try {
      if (line) events.push(JSON.parse(line));
    } catch {
      // A torn line: the snapshot, not the journal, is what a run resumes from.
    }
  }
  return events;
}
