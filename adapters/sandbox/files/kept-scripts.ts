import { basename, delimiter, join } from 'node:path';
import { findProgram } from '../../processes/find-program.ts';
import { entriesIn, statOf, trace } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';
import {
  codeOf,
  foldersOn,
  INSTALLED_PACKAGES,
  leadsFrom,
  leadsOf,
  mentions,
  programsNamedIn,
} from './program-leads.ts';
import { holdsCredential } from './settings/script-credentials.ts';

/** The real paths of the user's scripts that a job is not to read. Its own program, with what that starts, is never one. */
export interface KeptScripts {
  /** Around agents' programs. Each may hold its backend's key, in any form. */
  wrappers: string[];
  /** Others that `PATH` leads to, and that have a credential written in them. */
  withCredentials: string[];
}

export function scriptsKeptFrom({ command, confinement, inherited, home }: Subject, programs: string[]): KeptScripts {
  const folders = foldersOn([command.env.PATH, inherited.PATH, join(home, '.local/bin')].join(delimiter));
  const wrappers = [
    ...['CLAUDEX', 'CLAUDE', 'CODEX'].flatMap((variable) => {
      const path = inherited[variable] && findProgram(inherited[variable], inherited.PATH, process.cwd());
      return path ? { path, variable } : [];
    }),
    ...folders.map((folder) => ({ path: join(folder, 'claudex'), variable: 'CLAUDEX' })),
  ].filter(({ path }) => statOf(path) && codeOf(path));
  const holders = scriptsReachedFrom(folders, home).filter(holdsCredential);

  const needed = new Set(programs.map(realPathOf));
  // One script may start another. A set's loop also visits what is added to it.
  for (const program of confinement.login && wrappers.length + holders.length > 0 ? needed : []) {
    const code = codeOf(program);
    const started = [
      ...wrappers.flatMap(({ path, variable }) => (new RegExp(`\\$\\{?${variable}\\b`).test(code) ? path : [])),
      ...[...wrappers.map(({ path }) => path), ...holders].filter((path) => mentions(code, basename(path))),
      ...programsNamedIn(program, home),
    ];
    for (const path of started) needed.add(realPathOf(path));
  }
  const unneeded = (paths: string[]): string[] =>
    [...new Set(paths.map(realPathOf))].filter((path) => !needed.has(path));
  const kept = unneeded(wrappers.map(({ path }) => path));
  return { wrappers: kept, withCredentials: unneeded(holders).filter((path) => !kept.includes(path)) };
}

/** Shims and what packages bring are written by tools. */
function scriptsReachedFrom(onPath: string[], home: string): string[] {
  const folders = onPath.filter((folder) => basename(folder) !== 'shims');
  const isByHand = (path: string): boolean => !INSTALLED_PACKAGES.test(realPathOf(path));
  const leads = new Set(folders.flatMap((folder) => leadsFrom(realPathOf(folder), home)).filter(isByHand));
  for (const lead of leads) for (const next of leadsOf(lead, home).filter(isByHand)) leads.add(next);
  const files = folders.flatMap((folder) =>
    entriesIn(folder).flatMap((entry) =>
      entry.isFile() && !entry.name.startsWith('.') ? `${folder}/${entry.name}` : [],
    ),
  );
  return [...files, ...leads];
}

const realPathOf = (path: string): string => trace(path)?.path ?? path;
