import type { TestNames } from '../tally.ts';
import { readMark } from './marks.ts';
import type { HarnessFile, Place } from './wiring.ts';

type File = Pick<HarnessFile, 'titles' | 'startsByLoading'>;

/** The last part of each name, without a runner's parameters and numbering. */
const titlesIn = (names: string[] = []): Set<string> =>
  new Set(
    names.flatMap((name) => {
      const last =
        name
          .replace(/ #\d+$/, '')
          .split(' > ')
          .at(-1) ?? '';
      return [last, last.replace(/[[(].*/, '').replace(/.*(?:::|\.)/, '')];
    }),
  );

/** The first test of each file that a runner names as passed, though it had a tripwire. Its whole file failed nowhere. */
export function passedAllTheSame<Each extends File>(files: Each[], names?: TestNames): [Each, Place][] {
  const passed = titlesIn(names?.passed);
  if (files.length === 1) return [];
  return unheardOf(files, names).flatMap((file): [Each, Place][] => {
    const index = file.titles.findIndex((title) => title !== '' && passed.has(title));
    return index < 0 ? [] : [[file, index]];
  });
}

/**
 * The files of which no test, or not the last, is known to have failed at its tripwire. A title that two files have may
 * be either's.
 */
export function unheardOf<Each extends File>(files: Each[], names?: TestNames, which: 'any' | 'last' = 'any'): Each[] {
  const failed = titlesIn(names?.failed);
  const owners = new Map<string, number>();
  for (const title of files.flatMap(({ titles }) => [...new Set(titles)]))
    owners.set(title, (owners.get(title) ?? 0) + 1);
  const isHeard = (title: string) => title !== '' && failed.has(title) && owners.get(title) === 1;
  return files.filter(({ titles }) => !(which === 'last' ? titles.slice(-1) : titles).some(isHeard));
}

/** The places that were the last thing their file entered, and the files that never started. */
export function readMarks<Each extends File>(
  files: Each[],
  printed: string[] = [],
): { cutShort: [Each, Place][]; silent: Each[] } {
  const marks = printed.map(readMark);
  const lastOf = (isLoading: boolean) =>
    new Map(marks.filter(({ place }) => (place === 'loading') === isLoading).map((mark) => [mark.file, mark]));
  const [loading, checking] = [lastOf(true), lastOf(false)];
  const cutShort = files.flatMap((file, index): [Each, Place][] => {
    const open = [loading.get(index), checking.get(index)].find((mark) => mark?.isIn);
    return open ? [[file, open.place]] : [];
  });
  const silent = files.filter((file, index) => !checking.has(index) && !(loading.has(index) && file.startsByLoading()));
  return { cutShort, silent };
}
