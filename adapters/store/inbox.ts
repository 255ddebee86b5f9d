import { mkdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { nanoid } from 'nanoid';
import type { Command } from '../../actors/ports/store.ts';
import { diskFiles } from './disk-files.ts';

const inboxPath = (folder: string): string => join(folder, 'inbox');

/** Leaves a command for the owner of a state folder. */
export function postCommand(folder: string, command: Command): void {
  diskFiles.write(join(inboxPath(folder), `${nanoid()}.json`), JSON.stringify(command));
}

/** Commands that were meant for an earlier owner are dropped. */
export const clearInbox = (folder: string): void => diskFiles.remove(inboxPath(folder));

/** Returns the function that stops watching. */
export function watchInbox(folder: string, listener: (command: Command) => void): () => void {
  const inbox = inboxPath(folder);
  const deliver = (): void => {
    for (const name of diskFiles.list(inbox).filter((file) => file.endsWith('.json'))) {
      const text = diskFiles.read(join(inbox, name));
      diskFiles.remove(join(inbox, name));
      if (text) listener(JSON.parse(text));
    }
  };
  mkdirSync(inbox, { recursive: true });
  const watcher = watch(inbox, deliver);
  deliver();
  return () => watcher.close();
}
