import { findDecoy } from './decoys.ts';
import { languageOf, readVersion } from './languages.ts';
import { type Move, movesAmong, restoreEachTest } from './moves.ts';
import { type Placed, pairTests, placedTests } from './pairing.ts';
import type { InlineTest, Version } from './region.ts';
import { restoreRegions } from './restoring.ts';

/** A text is missing where the file is. */
export interface ChangedSource {
  path: string;
  before?: string;
  after?: string;
  /** A new file of tests, to which inline ones may have moved. */
  isTestFile?: boolean;
  /** The name of the Rust library that it belongs to. */
  crate?: string;
}

export interface InlineReview {
  violations: string[];
  /** The new code with the old tests, and without the added ones, for each file where that makes a difference. */
  asTheyStood: Map<string, string>;
  moves: Move[];
}

interface ReadSource extends ChangedSource {
  old: Version;
  now: Version;
}

/** Judges the changes to source files by the tests inside them. A test that left one file may turn up in another. */
export function reviewInlineTests(sources: ChangedSource[]): InlineReview {
  const changed = sources.filter(({ before, after }) => before !== after);
  const reviews = [...new Set(changed.map(({ path }) => languageOf(path)))].map((language) =>
    reviewTogether(
      changed
        .filter(({ path }) => languageOf(path) === language)
        .map((file) => ({
          ...file,
          old: readVersion(file, file.before),
          now: readVersion(file, file.after),
        })),
    ),
  );
  return {
    violations: reviews.flatMap(({ violations }) => violations),
    asTheyStood: new Map(reviews.flatMap(({ asTheyStood }) => [...asTheyStood])),
    moves: reviews.flatMap(({ moves }) => moves),
  };
}

function reviewTogether(files: ReadSource[]): InlineReview {
  const tests = files.flatMap(({ old }) => placedTests(old));
  const stayed = new Map(files.flatMap(({ old, now }) => [...pairTests(placedTests(old), placedTests(now))]));
  const taken = new Set([...stayed.values()].map(({ test }) => test));
  const gone = tests.filter(({ test }) => !stayed.has(test));
  const fresh = files.flatMap(({ now }) => placedTests(now)).filter(({ test }) => !taken.has(test));
  const homes = new Map([...stayed, ...pairTests(gone, fresh)]);
  const losses = files.flatMap((file) => describeLoss(file, homes) ?? []);
  if (losses.length > 0) return { violations: losses, asTheyStood: new Map(), moves: [] };

  const pairs = tests.map((was) => ({ was, is: homes.get(was.test) as Placed }));
  const moves = movesAmong(pairs);
  const involved = new Set(pairs.flatMap(({ was, is }) => (stayed.has(was.test) ? [] : [was.file.path, is.file.path])));
  const shaken = pairs.filter(({ was }) => involved.has(was.file.path));
  const review: InlineReview = { violations: [], asTheyStood: new Map(), moves };
  for (const { path, before, after, isTestFile, old, now } of files) {
    // The tests of a new file are left alone, unless one could pass for a test that moved.
    const isSpared = before === undefined && !involved.has(path) && (involved.size === 0 || isTestFile);
    if (!after || isSpared) continue;
    const text = involved.has(path) ? restoreEachTest(now, shaken) : restoreRegions(old, now, homes);
    if (text !== after) review.asTheyStood.set(path, text);
    const users = pairs.filter(({ is }) => is.file === now).map(({ was }) => was);
    review.violations.push(...describeShadows(path, text, users));
  }
  const stood = files.map(({ path, isTestFile, crate, old, now }) => {
    const text = review.asTheyStood.get(path);
    return { crate, old, now: text !== undefined && shaken.length > 0 ? readVersion({ path, isTestFile }, text) : now };
  });
  review.violations.push(...findDecoy(stood, shaken));
  return review;
}

function describeLoss({ path, old, after }: ReadSource, homes: Map<InlineTest, Placed>): string | undefined {
  const [lost, ...others] = placedTests(old).filter(({ test }) => !homes.has(test));
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  const fate = after === undefined ? 'deleted with its file' : 'changed, removed or switched off';
  return lost && `${lost.test.title}${more} in ${path} was ${fate}`;
}

function describeShadows(path: string, source: string, users: Placed[]): string[] {
  const shadowsIn = (text: string): string[] => languageOf(path)?.shadows?.(text) ?? [];
  return (users.length > 0 ? shadowsIn(source) : []).flatMap((name) => {
    const user = users.find(({ test }) => test.code.split(/\W+/).includes(name));
    const isNew = user && !shadowsIn(user.file.source).includes(name);
    return isNew ? `\`${name}\` was redefined for ${user.test.title} in ${path}` : [];
  });
}
