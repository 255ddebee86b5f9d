import { writeFileSync } from 'node:fs';
import { type RawPath, toBytes } from '../git/raw-path.ts';
import type { Input } from './layout-trees.ts';
import type { Slot } from './slot.ts';

/** What Git skips in a slot beside `.gitignore`: what the user's own would, included files, and the output of `setup`. */
export function writeExcludes(slot: Slot, { clone }: Input, outputRoots: RawPath[]): void {
  const paths = [...(clone?.origin.included ?? []).map(({ path }) => path), ...outputRoots];
  const patterns = paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}\n`);
  writeFileSync(slot.excludes, toBytes((clone?.origin.excludes ?? '') + patterns.join('')));
}
