import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { orUndefined } from '../../errors/or-undefined.ts';
import { downloadsAt } from '../parts/downloads.ts';
import { removeOnDeath } from '../parts/last-will.ts';
import { namesIn } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';
import { TEMPORARY_FOLDERS } from './system.ts';

const PREFIX = 'throwaway-';
const PATIENCE_MS = 1000;

export type Throwaway = ReturnType<typeof createThrowaway>;

/** The folder on disk that is a job's `/`. Its methods take paths as the job will see them, and return real ones. */
export function createThrowaway({ folder, confinement: { keepsDownloadsIn, purpose } }: Subject) {
  const holder = keepsDownloadsIn ?? mkdtempSync(join(folder, PREFIX));
  const { root, stamp, secrets } = downloadsAt(holder);
  mkdirSync(root, { recursive: true });
  // It may hold copies of credentials.
  chmodSync(holder, 0o700);

  function makeFolder(path: string): string {
    mkdirSync(join(root, path), { recursive: true });
    return join(root, path);
  }

  for (const path of TEMPORARY_FOLDERS) chmodSync(makeFolder(path), 0o1777);
  return {
    root,
    makeFolder,
    /** An empty folder that the job cannot see. */
    makeScratch: (): string => mkdtempSync(join(holder, 'scratch-')),
    write(path: string, text: string): string {
      makeFolder(dirname(path));
      writeFileSync(join(root, path), text);
      return join(root, path);
    },
    link(path: string, target: string): void {
      makeFolder(dirname(path));
      orUndefined(() => symlinkSync(target, join(root, path)), ['EEXIST']);
    },
    /** For a job whose downloads are kept. Returns the stamp. */
    noteSecrets(given: string[]): string {
      writeFileSync(secrets, given.join('\n'), { mode: 0o600 });
      // Only this process would strike them, and the next one runs `setup` anew.
      if (purpose === 'own-setup') removeOnDeath(secrets, [holder, join(folder, 'stdout'), join(folder, 'stderr')]);
      writeFileSync(stamp, '');
      return stamp;
    },
  };
}

/** Called once nothing of the job in this folder is alive, and maybe again later. */
export async function discardThrowaways(folder: string): Promise<void> {
  const paths = namesIn(folder).flatMap((name) => (name.startsWith(PREFIX) ? join(folder, name) : []));
  if (paths.length === 0) return;
  // A large tree goes on being removed, and holds up no verdict.
  await Promise.race([Promise.all(paths.map(remove)), setTimeout(PATIENCE_MS, undefined, { ref: false })]);
}

/** Go's module cache is read-only, and a job can nest folders deeper than a path can name. A failure fails no job. */
function remove(path: string): Promise<unknown> {
  const script = 'rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }';
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  return new Promise((resolve) => execFile('/bin/sh', ['-c', `{ ${script}; } 2>/dev/null`, path], { env }, resolve));
}
