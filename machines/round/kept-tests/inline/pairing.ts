import { growsFrom } from '../only-adds.ts';
import { outline } from '../reading/outline.ts';
import type { Part } from '../reading/part.ts';
import { syntaxOf } from '../reading/syntax.ts';
import type { InlineTest, Region, Version } from './region.ts';

export interface Placed {
  test: InlineTest;
  region: Region;
  file: Version;
}

export const placedTests = (file: Version): Placed[] =>
  file.regions.flatMap((region) => region.tests.map((test) => ({ test, region, file })));

/** From the surest likeness to the loosest, so that a test does not take the partner of its twin. */
const LIKENESSES: ((placed: Placed) => unknown[])[] = [
  ({ test, region }) => [test.code, region.place],
  ({ test, region }) => [wordsOf(test), region.place],
  ({ test }) => [wordsOf(test)],
  ({ region }) => [region.place],
  () => [],
];

const wordsOf = ({ code }: InlineTest): string => code.replace(/\W+/g, '');

/** Gives each old test its new version, unless it is gone or weakened. */
export function pairTests(old: Placed[], now: Placed[]): Map<InlineTest, Placed> {
  const homes = new Map<InlineTest, Placed>();
  const free = new Set(now);
  for (const likeness of LIKENESSES) {
    const keyOf = (placed: Placed): string => JSON.stringify([placed.test.name, placed.test.terms, likeness(placed)]);
    const alike = new Map<string, Set<Placed>>();
    for (const placed of free) alike.set(keyOf(placed), (alike.get(keyOf(placed)) ?? new Set()).add(placed));
    for (const was of old.filter(({ test }) => !homes.has(test))) {
      const others = alike.get(keyOf(was)) ?? new Set();
      for (const is of others) {
        if (was.test.code !== is.test.code && !keeps(outlineOf(was), outlineOf(is))) continue;
        homes.set(was.test, is);
        free.delete(is);
        others.delete(is);
        break;
      }
    }
  }
  return homes;
}

const outlines = new WeakMap<InlineTest, Part[]>();

function outlineOf({ test, file }: Placed): Part[] {
  const parts = outlines.get(test) ?? outline(test.code, syntaxOf(file.path));
  outlines.set(test, parts);
  return parts;
}

export const onlyImports = (placed: Placed): boolean => outlineOf(placed).length === 0;

/** Whether a paired test differs by more than its comments, imports and formatting. */
export const hasGrown = (was: Placed, is: Placed): boolean =>
  was.test.code !== is.test.code && !keeps(outlineOf(is), outlineOf(was));

/** Any code adds to an example that only imports, but only another such example is its new version. */
const keeps = (old: Part[], now: Part[]): boolean => (old.length === 0 ? now.length === 0 : growsFrom(old, now));
