import { basename, delimiter, isAbsolute, join } from 'node:path';
import { findProgram } from '../../processes/find-program.ts';
import { statOf, trace } from '../parts/paths.ts';
import type { Subject } from '../parts/provision.ts';
import { codeOf, mentions, programsNamedIn } from './program-leads.ts';

const SETS_A_KEY = /(_TOKEN|_API_KEY)=/;

/** The real paths of the agents' wrapper scripts that a job does not run. A wrapper may hold its backend's key. */
export function wrappersKeptFrom({ confinement, inherited, home }: Subject, programs: string[]): string[] {
  const folders = [...(inherited.PATH ?? '').split(delimiter).filter(isAbsolute), join(home, '.local/bin')];
  const onPath = (name: string): string[] => folders.map((folder) => join(folder, name)).filter(statOf);
  const wrappers = ['CLAUDEX', 'CLAUDE', 'CODEX'].flatMap((variable) => {
    const named = inherited[variable] && findProgram(inherited[variable], inherited.PATH, process.cwd());
    const usual = onPath(variable.toLowerCase()).filter(
      (path) => variable === 'CLAUDEX' || SETS_A_KEY.test(codeOf(path)),
    );
    return [...(named ? [named] : []), ...usual].filter(codeOf).map((path) => ({ path, variable }));
  });
  if (wrappers.length === 0) return [];

  const needed = new Set(programs.map(realPathOf));
  // One wrapper may start another. A set's loop also visits what is added to it.
  for (const program of confinement.login ? needed : []) {
    const code = codeOf(program);
    const started = wrappers.filter(
      ({ path, variable }) => mentions(code, basename(path)) || new RegExp(`\\$\\{?${variable}\\b`).test(code),
    );
    for (const path of [...started.map(({ path }) => path), ...programsNamedIn(program, home, /./)])
      needed.add(realPathOf(path));
  }
  return wrappers.map(({ path }) => realPathOf(path)).filter((path) => !needed.has(path));
}

const realPathOf = (path: string): string => trace(path)?.path ?? path;
