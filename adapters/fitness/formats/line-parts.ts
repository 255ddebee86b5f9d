const NAME_CHARACTERS = 300;
const LONGEST_ENDING = 40;
const MOST_ENDINGS = 4;

/** The number before a word in a summary, as in "2 failed, 3 passed". */
export function countOf(summary: string, word: string): number {
  return Number(new RegExp(`(?<!\\d)(\\d{1,15}) ${word}\\b`).exec(summary)?.[1] ?? 0);
}

/** Runners add a time only to slow tests, so one that is part of the name has to go too. */
export function withoutEndings(name: string, ending: RegExp): string {
  let rest = name.trimEnd();
  for (let turn = 0; turn < MOST_ENDINGS; turn++) {
    const found = ending.exec(rest.slice(-LONGEST_ENDING));
    if (!found) break;
    rest = rest.slice(0, -found[0].length).trimEnd();
  }
  return rest;
}

/** A name below its file, package or suite. */
export const qualified = (parent: string | undefined, name: string): string =>
  (parent ? `${parent.slice(0, NAME_CHARACTERS)} > ${name}` : name).slice(0, NAME_CHARACTERS);

export const indentOf = (line: string): number => line.length - line.trimStart().length;

/**
 * Removes a run's own entries: the last ones before its summary. Those before them belong to a run around it, which
 * thereby starts before this one.
 */
export const takeLast = <Entry>(entries: Entry[], count: number): Entry[] =>
  entries.splice(Math.max(entries.length - count, 0));
