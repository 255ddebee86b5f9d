import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../../machines/paths.ts';
import { orUndefined } from '../../errors/or-undefined.ts';
import { entriesIn, isClosed, namesIn, statOf, traceAhead } from '../parts/paths.ts';
import { hasAny } from './installer-signs.ts';
import { surveyOf } from './survey.ts';

const IN_VAR_LIB = ['alternatives', 'ca-certificates', 'dpkg', 'gems', 'ghc', 'rpm', 'snapd/snap', 'texmf'];

/** What the system's packages install. */
export const SYSTEM_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys', '/snap'],
  ...['/nix/store', '/nix/var/nix/profiles', '/gnu/store', '/run/current-system', '/run/opengl-driver'],
  ...['/home/linuxbrew/.linuxbrew', '/var/cache/fontconfig'],
  ...IN_VAR_LIB.map((name) => `/var/lib/${name}`),
];

export const TEMPORARY_FOLDERS = ['/tmp', '/var/tmp'];

// People keep projects in these, among installed software.
export const MIXED_FOLDERS = ['/opt', '/usr/src', '/usr/local/src'];
const SIGNS_OF_A_PROJECT = ['.git', '.env'];
const RESCAN_MS = 60_000;

/** The parts of system folders that hold someone's work. `kept` are the checkout and the like. */
export function projectsInSystem(kept: string[], mixed = MIXED_FOLDERS): string[] {
  const real = kept.map((path) => traceAhead(path).path);
  return mixed.flatMap((folder) =>
    real.some((path) => isWithin(path, folder))
      ? folder
      : namesIn(folder).flatMap((name) => projectsIn(join(folder, name))),
  );
}

function projectsIn(folder: string): string[] {
  if (isClosed(folder) || hasAny(folder, SIGNS_OF_A_PROJECT)) return [folder];
  const { checkouts, isCutShort } = surveyOf(folder, 'anything');
  return isCutShort ? [folder] : checkouts.filter((checkout) => existsSync(checkout));
}

let lastScan: { time: number; paths: string[] } | undefined;

/** What this user may read in /etc and others may not. Without capabilities, root still owns /etc/shadow. */
export function systemSecrets(): string[] {
  if (!lastScan || performance.now() - lastScan.time > RESCAN_MS)
    lastScan = { time: performance.now(), paths: ['/etc/environment', ...restrictedUnder('/etc')] };
  return lastScan.paths;
}

export function restrictedUnder(folder: string): string[] {
  return entriesIn(folder).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [];
    const path = `${folder}/${entry.name}`;
    if (!isClosed(path)) return entry.isDirectory() ? restrictedUnder(path) : [];
    const holdsSomething = entry.isDirectory() ? namesIn(path).length > 0 : Boolean(statOf(path)?.size);
    return holdsSomething && orUndefined(() => accessSync(path, constants.R_OK) ?? true) ? [path] : [];
  });
}

/** A read-only mount does not stop a connection, and a service behind a socket acts outside the sandbox. */
export function socketPaths(): string[] {
  const sockets = readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  return [...new Set([...sockets].map(([, path = '']) => path))].filter((path) => statOf(path)?.isSocket());
}
