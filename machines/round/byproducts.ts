import type { FileChange } from './change.ts';
import { isLockfile } from './lockfiles.ts';
import { isSource } from './references.ts';

const MOST_SHAPES = 2000;

const NUMBERED = /[\da-f]{6,}|\d{2,}/g;
/** What mkdtemp and its like add to a name. Only a folder's may be all in lower case, or `user-handler.js` would be one. */
const RANDOM =
  /(?<=te?mp[-_.]?)\w{6,10}(?=[/.]|$)|(?<=[-_.])(\w{6,10}(?=\/)|(?=[a-z\d]*[A-Z])[A-Za-z\d]{6,10}(?=\.|$))/g;

/** A path less its dates, counters and random parts, which differ from one run to the next. */
export const shapeOf = (path: string): string => path.replace(RANDOM, '#').replace(NUMBERED, '#');

export const shapesOf = (paths: string[]): string[] => [...new Set(paths.map(shapeOf))].slice(0, MOST_SHAPES);

/** The changes that a test run may have made. Code that existed is never one: a formatter rewrites the unit's own work. */
export function likelyByproducts(changes: FileChange[], shapes: string[]): FileChange[] {
  const written = new Set(shapes);
  return changes.filter(
    ({ path, kind }) => written.has(shapeOf(path)) && !isLockfile(path) && (kind === 'added' || !isSource(path)),
  );
}

/** Files of one kind in one folder, as a generator makes them. */
export const familyOf = (path: string): string => path.replace(/[^/.]+(?=(\.[^/]*)?$)/, '*');
