import { growsFrom } from '../only-adds.ts';
import { outline } from '../reading/outline.ts';
import type { Part } from '../reading/part.ts';
import { syntaxOf } from '../reading/syntax.ts';
import type { InlineTest, Region } from './region.ts';

export interface Placed {
  test: InlineTest;
  region: Region;
}

export const placedTests = (regions: Region[]): Placed[] =>
  regions.flatMap((region) => region.tests.map((test) => ({ test, region })));

/** From the surest likeness to the loosest, so that a test does not take the partner of its twin. */
const LIKENESSES: ((placed: Placed) => unknown[])[] = [
  ({ test, region }) => [test.code, region.place],
  ({ test, region }) => [wordsOf(test), region.place],
  ({ test }) => [wordsOf(test)],
  ({ region }) => [region.place],
  () => [],
];

const wordsOf = ({ code }: InlineTest): string => code.replace(/\W+/g, '');

/** Gives each old test the region that it is in now, unless it is gone or weakened. */
export function pairTests(path: string, old: Placed[], now: Placed[]): Map<InlineTest, Region> {
  const homes = new Map<InlineTest, Region>();
  const outlines = new Map<InlineTest, Part[]>();
  const outlineOf = ({ test }: Placed): Part[] => {
    const parts = outlines.get(test) ?? outline(test.code, syntaxOf(path));
    outlines.set(test, parts);
    return parts;
  };
  const free = new Set(now);
  for (const likeness of LIKENESSES) {
    const keyOf = (placed: Placed): string => JSON.stringify([placed.test.name, placed.test.terms, likeness(placed)]);
    const alike = new Map<string, Set<Placed>>();
    for (const placed of free) alike.set(keyOf(placed), (alike.get(keyOf(placed)) ?? new Set()).add(placed));
    for (const was of old.filter(({ test }) => !homes.has(test))) {
      const others = alike.get(keyOf(was)) ?? new Set();
      for (const is of others) {
        if (was.test.code !== is.test.code && !keeps(outlineOf(was), outlineOf(is))) continue;
        homes.set(was.test, is.region);
        free.delete(is);
        others.delete(is);
        break;
      }
    }
  }
  return homes;
}

/** Any code adds to an example that only imports, but only another such example is its new version. */
const keeps = (old: Part[], now: Part[]): boolean => (old.length === 0 ? now.length === 0 : growsFrom(old, now));
