import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles, syncFolder } from '../disk/disk-files.ts';
import { parseJson } from '../text/json.ts';

const journalPath = (folder: string): string => join(folder, 'events.jsonl');

/** Durably writes events after the first `keptBytes`, and returns the new length. What lay beyond will happen again. */
export function appendToJournal(folder: string, keptBytes: number, events: readonly object[]): number {
  const path = journalPath(folder);
  const size = diskFiles.size(path) ?? 0;
  if (size > keptBytes) truncateSync(path, keptBytes);
  // A journal that was cut short may end in the middle of a line, which must not spoil the next.
  const lines = (size < keptBytes ? '\n' : '') + events.map((event) => `${JSON.stringify(event)}\n`).join('');
  if (lines) appendFileSync(path, lines, { flush: true });
  if (lines && Math.min(size, keptBytes) === 0) syncFolder(folder);
  return Math.min(size, keptBytes) + Buffer.byteLength(lines);
}

/** Every whole event of a run. Safe while its owner is writing. */
export const readJournal = <Event>(folder: string, bytes?: number): Event[] =>
  parseLines(journalText(folder, bytes).split('\n'));

/** The same without what only a report needs of earlier phases, which is most of a long journal. */
export function skimJournal<Event>(folder: string): Event[] {
  const text = journalText(folder);
  const latestPhase = text.lastIndexOf('\n{"type":"phase.started"') + 1;
  const earlier =
    text.slice(0, latestPhase).match(/^\{"type":"(?!unit\.s|round\.(?!started)|squad\.|gate\.)[^\n]*/gm) ?? [];
  return parseLines([...earlier, ...text.slice(latestPhase).split('\n')]);
}

const journalText = (folder: string, bytes?: number): string =>
  new TextDecoder().decode(diskFiles.readBytes(journalPath(folder))?.subarray(0, bytes));

// A torn line is skipped: the snapshot, not the journal, is what a run resumes from.
const parseLines = <Event>(lines: string[]): Event[] =>
  lines.flatMap((line) => (line && (parseJson(line) as Event | undefined)) || []);
