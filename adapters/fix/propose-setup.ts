import { posix } from 'node:path';
import { isWithin } from '../../machines/paths.ts';
import { matchPaths } from '../../machines/round/path-patterns.ts';
import { shellCommand } from '../../machines/shell-command.ts';
import { startingFolder } from '../../machines/shell-folders.ts';
import { INSTALLERS, type Installer, RUNNERS, UNLOCKED_INSTALLERS } from './installers.ts';

/** The files that a campaign will start from, by their paths from the top of the checkout. */
export interface ProjectFiles {
  paths: string[];
  read(path: string): Promise<string>;
  hasProgram(name: string): boolean;
}

export interface SetupProposal {
  setup: string | undefined;
  /** What was proposed, or why a lockfile was passed over. */
  notes: string[];
}

type Found = Installer & { place: string; path: string };

/** The command that installs what `command` needs when it starts in `folder`. */
export async function proposeSetup(files: ProjectFiles, folder: string, command: string): Promise<SetupProposal> {
  const words = command.split(/[\s;&|()]+/).map((word) => posix.basename(word));
  const all = Object.keys(RUNNERS) as Installer['ecosystem'][];
  const named = all.filter((ecosystem) => words.some((word) => RUNNERS[ecosystem].test(word)));
  const places = placesAbove(posix.join(folder, startingFolder(command)));
  const steps: { path: string; line: string; way: string }[] = [];
  const notes: string[] = [];
  // A script or a make target may need any of them.
  for (const ecosystem of named.length > 0 ? named : all) {
    const [locked, unlocked] = [INSTALLERS, UNLOCKED_INSTALLERS].map((table) =>
      nearest(
        files,
        places,
        table.filter((each) => each.ecosystem === ecosystem && (each.through || each.usedBy?.test(command) !== false)),
      ),
    ) as [Found[], Found[]];
    const found = await preferred(files, locked.length > 0 ? locked : unlocked, words);
    if (!found) continue;
    const { program, place, path, needs, vendored, through, usedBy } = found;
    const lock = await files.read(path);
    const isVendored = vendored && files.paths.some(matchPaths([posix.join(place, vendored)]));
    if (isVendored || needs?.test(lock) === false) continue;
    const isUsed =
      usedBy?.test(command) ??
      (!through || named.length === 0 || words.includes(program) || command.includes('.venv/'));
    if (!isUsed && named.length === 0) continue;
    const beside = pathsFrom(place, files.paths);
    if (!isUsed)
      notes.push(`Nothing is installed from ${path}, since the command would not use it. Put "${through}" before it.`);
    else if (!files.hasProgram(program))
      notes.push(`Nothing is installed from ${path}, since ${program} is not on PATH. Install it, or give --setup.`);
    else
      steps.push({ path, line: found.install(lock, command, beside), way: posix.relative(`/${folder}`, `/${place}`) });
  }
  if (steps.length === 0) return { setup: undefined, notes };
  const setup = steps.map(({ line, way }) => (way ? `(${shellCommand('cd', way)} && ${line})` : line)).join(' && ');
  const sources = steps.map(({ path }) => path).join(' and ');
  return {
    setup,
    notes: [`Setup, from ${sources}: ${setup} (--setup CMD replaces it, --no-setup drops it)`, ...notes],
  };
}

/** The paths in a folder, from there. */
export const pathsFrom = (place: string, paths: string[]): string[] =>
  paths.flatMap((path) => (!place || isWithin(path, place) ? posix.relative(`/${place}`, `/${path}`) : []));

/** A folder and those above it, up to the top of the checkout. */
export function placesAbove(folder: string): string[] {
  const parts = folder.split('/').filter((part) => part && part !== '.');
  return [...parts.map((_, index) => parts.slice(0, parts.length - index).join('/')), ''];
}

/** The installers of the nearest folder that has a file for any. */
function nearest({ paths }: ProjectFiles, places: string[], installers: Installer[]): Found[] {
  const foundIn = (place: string): Found[] =>
    installers
      .map((installer) => ({ ...installer, place, path: posix.join(place, installer.lockfile) }))
      .filter(({ path }) => paths.includes(path));
  return places.map(foundIn).find((found) => found.length > 0) ?? [];
}

/** Of several lockfiles, all but one are usually stale. */
async function preferred(files: ProjectFiles, found: Found[], words: string[]): Promise<Found | undefined> {
  if (found.length < 2) return found[0];
  const manifest = await files.read(posix.join(found[0]?.place ?? '', 'package.json'));
  const declared = /"packageManager"\s*:\s*"(\w+)@/.exec(manifest)?.[1];
  return (
    found.find(({ program }) => program === declared) ??
    found.find(({ program }) => words.includes(program)) ??
    found.find(({ program }) => files.hasProgram(program)) ??
    found[0]
  );
}
