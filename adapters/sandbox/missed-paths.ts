import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, parse } from 'node:path';
import { isWithin } from '../../machines/paths.ts';
import { findProgram } from '../processes/find-program.ts';
import type { Kept } from './files/file-system.ts';
import { editablesOf } from './files/installer-signs.ts';
import { codeOf, foldersOn, isProgram, leadsOf, mentions } from './files/program-leads.ts';
import { codeInVariables, pathsInVariables } from './files/variables.ts';
import { namesIn, traceAhead } from './parts/paths.ts';
import type { Subject } from './parts/provision.ts';
import { pathsIn } from './paths-in-text.ts';

const MISSES_A_FILE = /not found|no such file|ENOENT|(cannot|can't|could not|unable to) (open|find|read|load|locate)/i;
const MISSES_A_MODULE = /no module named|cannot (find (module|package)|import|load such)|can't locate/i;

/** The hidden paths that a failure points to. */
export interface MissedPaths {
  paths: string[];
  /** The programs in the command that the output shows to have stopped for want of one. */
  stopped: string[];
}

export function missedPaths(subject: Subject, { isHidden, suspected }: Kept, output: string): MissedPaths {
  const { command, confinement, home } = subject;
  const { env } = command;
  const line = command.argv.slice(1).join('\n');
  const linesWith = (pattern: RegExp): string =>
    output
      .split('\n')
      .filter((text) => pattern.test(text))
      .join('\n');
  const [ofFiles, ofModules] = [linesWith(MISSES_A_FILE), linesWith(MISSES_A_MODULE)];
  const modules = new Set(ofModules.match(/(?<=['"/.]|locate |-- )[\w-]+/g));
  const isMissed = (path: string): boolean =>
    !basename(path).startsWith('.') && (mentions(ofFiles, basename(path)) || modules.has(parse(path).name));
  const hiddenIn = (text: string): string[] =>
    pathsIn(text, home)
      .flatMap((readings) => readings.find(existsSync) ?? [])
      .filter(isHidden);
  const missedIn = (folder: string): string[] =>
    namesIn(folder)
      .map((name) => join(folder, name))
      .filter((path) => isMissed(path) && isHidden(path));

  /** What is hidden of a program, with what it starts and loads. */
  function wantedBy(name: string): { name: string; paths: string[]; isStopped: boolean } | [] {
    const found = foldersOn(env.PATH).flatMap((folder) => findProgram(name, folder) ?? []);
    const program = found.find((path) => !isHidden(path)) ?? found[0];
    if (!program) return [];
    const isNotFound = new RegExp(`(^|[\\s/])${name.replace(/[.+]/g, '\\$&')}: (command )?not found`, 'm').test(output);
    const isStoodIn = !isNotFound && findProgram(name, '/usr/bin:/bin');
    if (isHidden(program)) return isStoodIn ? [] : { name, paths: [real(program)], isStopped: isNotFound };
    const scripts = new Set([real(program)]);
    for (const script of scripts) for (const next of leadsOf(script, home)) scripts.add(real(next));
    const parts = [...scripts].flatMap((script) => {
      const prefix = dirname(dirname(script));
      const near = [dirname(script), ...editablesOf(prefix)].flatMap(missedIn);
      return [...hiddenIn(codeOf(script)).flatMap((path) => [path, ...missedIn(path)]), ...near];
    });
    const paths = parts.filter(isMissed);
    // Data may be missed by any step of the command, but code that only this program loads stops this one.
    const isOwnCode = (path: string): boolean => isProgram(path) || modules.has(parse(path).name);
    return { name, paths, isStopped: paths.some(isOwnCode) && mentions(output, name) };
  }

  const wordsIn = (text: string): string[] => [...new Set(text.match(/(?<![\w./+-])[\w+][\w.+-]*(?![\w./+=-])/g))];
  const called = new Set(line.match(/(?<=(?:^|[;&|(`]|\b(?:then|do|exec|env|time) )\s*(?:\w+=\S* +)*)[\w+][\w.+-]*/gm));
  const programs = [...new Set([...called, ...wordsIn(ofFiles)])].flatMap(wantedBy);
  const environments = [env.VIRTUAL_ENV, env.CONDA_PREFIX].filter((path) => path !== undefined);
  // Sources in the checkout are left out, since a test would then run them for the candidate's.
  const searched = [...environments.flatMap(editablesOf), ...codeInVariables(env)].filter(
    (path) => !confinement.hidden.some((kept) => isWithin(path, kept) || isWithin(kept, path)),
  );
  // Opening a folder of programs or modules would give away all that was kept back in it.
  const sorted = [...(env.PATH?.split(delimiter) ?? []), ...pathsInVariables(env)].filter((path) =>
    path.startsWith('/'),
  );
  const paths = [
    ...programs.flatMap(({ paths }) => paths),
    ...hiddenIn(`${line}\n${output}`),
    ...suspected.filter(isMissed),
    ...searched.flatMap(missedIn),
  ];
  const isTooWide = (path: string): boolean =>
    (sorted.includes(path) && namesIn(path).length > 0) ||
    [...sorted, ...suspected, ...paths].some((inner) => inner !== path && isWithin(inner, path));
  return {
    paths: paths.filter((path) => !isTooWide(path)),
    stopped: programs.flatMap(({ name, isStopped }) => (isStopped && called.has(name) ? name : [])),
  };
}

const real = (path: string): string => traceAhead(path).path;
