import {
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { orUndefined } from '../../../errors/or-undefined.ts';
import { removeOnDeath } from '../../parts/last-will.ts';
import { namesIn } from '../../parts/paths.ts';

export const LOAN_PREFIX = 'campaign-login-';
const OWNER = '.owner';

export function makeLoanFolder(folder: string): void {
  removeAbandoned(dirname(folder));
  mkdirSync(folder, { mode: 0o700 });
  symlinkSync(`${processSpace()} ${process.pid}`, join(folder, OWNER));
  removeOnDeath(folder, [folder]);
}

export function lend(folder: string, name: string, content: string): void {
  const draft = join(folder, `.${name}`);
  rmSync(draft, { force: true });
  writeFileSync(draft, content, { mode: 0o600, flag: 'wx' });
  renameSync(draft, join(folder, name));
}

export const removeLoanFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true });

/** Those of sidecars that were killed together with every other process, as in a container that is stopped. */
function removeAbandoned(parent: string): void {
  for (const folder of namesIn(parent).flatMap((name) => (name.startsWith(LOAN_PREFIX) ? join(parent, name) : []))) {
    orUndefined(() => {
      const [space, pid] = readlinkSync(join(folder, OWNER)).split(' ');
      const isOurs = lstatSync(folder).uid === process.getuid?.() && space === processSpace();
      if (isOurs && !existsSync(`/proc/${pid}`)) removeLoanFolder(folder);
    });
  }
}

/** Containers may share a folder and not their process ids. */
const processSpace = (): string => readlinkSync('/proc/self/ns/pid');
