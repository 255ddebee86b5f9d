import { mkdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import type { Command } from '../../actors/ports/store.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { asObject, parseJson } from '../text/json.ts';

export const inboxPath = (folder: string): string => join(folder, 'inbox');

/** Leaves a command for the owner of a state folder. */
export function postCommand(folder: string, command: Command): void {
  diskFiles.write(join(inboxPath(folder), `${nanoid()}.json`), JSON.stringify(command));
}

/** The files of the commands that the owner has yet to take. */
export const unreadCommands = (folder: string): string[] =>
  diskFiles
    .list(inboxPath(folder))
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(inboxPath(folder), name));

/** Commands that were meant for an earlier owner are dropped. */
export const clearInbox = (folder: string): void => diskFiles.remove(inboxPath(folder));

/** Returns the function that stops watching. */
export function watchInbox(folder: string, listener: (command: Command) => void): () => void {
  const inbox = inboxPath(folder);
  const deliver = (): void => {
    for (const path of unreadCommands(folder)) {
      const command = commandIn(diskFiles.read(path) ?? '');
      diskFiles.remove(path);
      if (command) listener(command);
    }
  };
  mkdirSync(inbox, { recursive: true });
  const watcher = watch(inbox, deliver);
  deliver();
  return () => watcher.close();
}

/** A stray file must neither end a campaign nor pause it. */
function commandIn(text: string): Command | undefined {
  const { type, lineage } = asObject(parseJson(text));
  if (type === 'pause' || type === 'steer') return { type };
  return type === 'cull' && typeof lineage === 'string' ? { type, lineage } : undefined;
}
