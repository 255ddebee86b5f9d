import { posix } from 'node:path';
import { shellCommand } from '../../machines/shell-command.ts';
import { startingFolder } from '../../machines/shell-folders.ts';
import { type ProjectFiles, pathsFrom, placesAbove } from './propose-setup.ts';
import { MAKE_SUITE, type Site, SUITES, type Suite } from './suites.ts';

/** What a suite's line has beyond the way that people type it. A command that only lacks these runs the same tests. */
const ADDITIONS =
  / (?:--continue-on-collection-errors|--maxfail=0|--no-fail-fast|--continue|-k(?= (?:tests?|check)$)|(?:-- )?--reporter=verbose|-[qv]+)(?!\S)/g;

/** The project's own command for all of its tests, as it would be typed in `folder`. */
export async function proposeSuite(files: ProjectFiles, folder: string, command: string): Promise<string | undefined> {
  const start = posix.join(folder, startingFolder(command));
  const sites = placesAbove(start).map((place) => ({
    place,
    command,
    paths: pathsFrom(place, files.paths),
    read: async (path: string) =>
      files.paths.includes(posix.join(place, path)) ? files.read(posix.join(place, path)) : '',
  }));
  const named = SUITES.filter(({ runner }) => runner.test(command));
  // The tests come last in a command, after whatever builds them.
  named.sort((a, b) => command.search(b.runner) - command.search(a.runner));
  for (const suite of named.length > 0 ? [...named, MAKE_SUITE] : [MAKE_SUITE, ...SUITES]) {
    for (const site of await projectsOf(suite, sites, named.includes(suite))) {
      const line = await suite.line(site);
      if (!line) continue;
      const way = posix.relative(`/${folder}`, `/${site.place}`);
      const whole = way ? `${shellCommand('cd', way)} && ${fromFolder(line, start, site.place)}` : line;
      return runsSuite(command, whole) ? command : whole;
    }
  }
  return undefined;
}

/** The outermost workspace first, since units may change a neighbour. A runner that is named needs no manifest. */
async function projectsOf<Found extends Site>(suite: Suite, sites: Found[], isNamed: boolean): Promise<Found[]> {
  const marked = sites.filter(({ paths }) => paths.some((path) => suite.manifest.test(path)));
  const isWorkspace = await Promise.all(marked.map((site) => suite.isWorkspace?.(site)));
  const workspaces = marked.filter((_, index) => isWorkspace[index]).reverse();
  return marked.length === 0 && isNamed ? sites.slice(0, 1) : [...workspaces, ...marked];
}

/** A program that the command names by a relative path, such as that of a Python environment. */
const fromFolder = (line: string, start: string, place: string): string =>
  line.replace(
    /(?<=^| )[\w.][\w./-]*\/bin\/(?=\w)/,
    (path) => `${posix.relative(`/${place}`, `/${posix.join(start, path)}`)}/`,
  );

/** Whether a command is the suite, or has it among the steps that all have to pass. */
export function runsSuite(command: string, suite: string): boolean {
  const stepsOf = (line: string): string => ` && ${line.split(' && ').map(plainly).join(' && ')} && `;
  const [before, after] = stepsOf(command).split(stepsOf(suite));
  return after !== undefined && !before?.includes(' cd ') && !/\|\||;/.test(`${before}${after}`);
}

const plainly = (command: string): string => command.replace(ADDITIONS, '').replace(/ (?:run test|t)$/, ' test');
