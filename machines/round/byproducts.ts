import type { FileChange } from './change.ts';
import { isSource } from './references.ts';

const MOST_SHAPES = 2000;

/** A path less its dates, counters and hashes, which differ from one run to the next. */
export const shapeOf = (path: string): string => path.replace(/[\da-f]{6,}|\d{2,}/g, '#');

export const shapesOf = (paths: string[]): string[] => [...new Set(paths.map(shapeOf))].slice(0, MOST_SHAPES);

/** The changes that a test run may have made. Code that existed is never one: a formatter rewrites the unit's own work. */
export function likelyByproducts(changes: FileChange[], shapes: string[]): FileChange[] {
  const written = new Set(shapes);
  return changes.filter(({ path, kind }) => written.has(shapeOf(path)) && (kind === 'added' || !isSource(path)));
}
