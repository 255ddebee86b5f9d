import { wordsOf } from '../reading/tokens.ts';
import { hasGrown, onlyImports, type Placed, pairTests, placedTests } from './pairing.ts';
import type { Span, Version } from './region.ts';
import { atMargin } from './restoring.ts';

/** Tests of one kind that went from one file to another. */
export interface Move {
  from: string;
  to: string;
  /** Of the first of them. */
  title: string;
  /** The words by which a runner may say where they were and are. */
  places: string[];
  /** As in a region. */
  probe: string;
}

export interface Pair {
  was: Placed;
  is: Placed;
}

export function movesAmong(pairs: Pair[]): Move[] {
  const moves = new Map<string, Move>();
  for (const { was, is } of pairs) {
    const [from, to, { probe }] = [was.file.path, is.file.path, was.region];
    if (from === to || was.test.isHelper) continue;
    const key = JSON.stringify([from, to, probe]);
    const move = moves.get(key) ?? { from, to, title: was.test.title, places: [], probe };
    moves.set(key, { ...move, places: [...new Set([...move.places, ...placesOf(was), ...placesOf(is)])] });
  }
  return [...moves.values()];
}

/** Where a region is a single test, its place ends in that test's own name. */
export const placesOf = ({ file, region }: Placed): string[] =>
  wordsOf(`${file.path} ${region.names || region.declares ? region.place : (/^::\S+/.exec(region.place) ?? '')}`);

/**
 * A file that tests left or entered, with each old test as it was and no added one. Their modules have been split or
 * joined and need other imports, so they cannot be put back whole. A move and nothing more leaves the file as it is.
 */
export function restoreEachTest(now: Version, pairs: Pair[]): string {
  const origins = new Map(pairs.map(({ was, is }) => [is.test, was]));
  const helpers = pairs.map(({ was }) => was).filter(({ test }) => test.isHelper);
  const originOf = (is: Placed): Placed | undefined =>
    origins.get(is.test) ??
    helpers.find((helper) => helper.test.name === is.test.name && pairTests([helper], [is]).size > 0);
  const homes = new Set(pairs.flatMap(({ is }) => wordsOf(is.file.path)));

  const edits = placedTests(now).flatMap((is): (Span & { text: string })[] => {
    const { test, region } = is;
    const was = originOf(is);
    if (was) {
      const text = atMargin(was.file.source.slice(was.test.start, was.test.end), was.region, region);
      return hasGrown(was, is) ? [{ ...test, text }] : [];
    }
    const isMember = test.start !== region.start || test.end !== region.end;
    const standIn = isMember ? '' : region.standIn;
    if (standIn === undefined || homes.has(region.declares ?? '') || onlyImports(is)) return [];
    // A formatter in the gate would reject the blank lines that it leaves.
    const start =
      standIn === '' && region.margin === undefined ? now.source.slice(0, test.start).trimEnd().length : test.start;
    return [{ start, end: test.end, text: standIn }];
  });
  return edits
    .sort((first, second) => second.start - first.start)
    .reduce((source, { start, end, text }) => source.slice(0, start) + text + source.slice(end), now.source);
}
