import { extensionOf } from '../reading/syntax.ts';
import { elixirDoctests, pythonDoctests } from './doctests.ts';
import { pairTests, placedTests } from './pairing.ts';
import type { Region } from './region.ts';
import { restoreRegions } from './restoring.ts';
import { rustShadows } from './rust-names.ts';
import { rustTests } from './rust-tests.ts';
import { testBlocks } from './test-blocks.ts';

export type InlineReview = { violation: string } | { asItStood: string | undefined };

interface Language {
  extensions: RegExp;
  /** Spares reading a file that has no tests. */
  hint: RegExp;
  find(source: string, path: string): Region[];
  /** The names that code outside the tests redefines for them. */
  shadows?(source: string): string[];
}

const LANGUAGES: Language[] = [
  { extensions: /^rs$/, hint: /test|quickcheck|```|~~~|assert/, find: rustTests, shadows: rustShadows },
  { extensions: /^py$/, hint: />>>/, find: pythonDoctests },
  { extensions: /^ex$/, hint: /iex/, find: elixirDoctests },
  { extensions: /^zig$/, hint: /test/, find: testBlocks('test', /^test( [\w"].*)?$/) },
  { extensions: /^d$/, hint: /unittest/, find: testBlocks('unittest', /^unittest$/) },
  { extensions: /^[cm]?[jt]sx?$/, hint: /\.vitest/, find: testBlocks('if', /^if \( import \. meta \. vitest \)$/) },
];

const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find(({ extensions }) => extensions.test(extensionOf(path)));

export const mayHoldInlineTests = (path: string): boolean => languageOf(path) !== undefined;

/**
 * Judges a change to a source file by the tests inside it. `asItStood` is the new code with the old tests, and without
 * the added ones. It is `after` itself when no test was touched.
 */
export function reviewInlineTests(path: string, before: string, after: string | undefined): InlineReview {
  const language = languageOf(path);
  if (!language || before === after) return { asItStood: after };
  const read = (source: string) => ({ source, regions: language.hint.test(source) ? language.find(source, path) : [] });
  const [old, now] = [read(before), read(after ?? '')];
  const tests = placedTests(old.regions);
  const homes = pairTests(path, tests, placedTests(now.regions));
  const [lost, ...others] = tests.filter(({ test }) => !homes.has(test));
  if (lost) {
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    const fate = after === undefined ? 'deleted with its file' : 'changed, removed or switched off';
    return { violation: `${lost.test.title}${more} in ${path} was ${fate}` };
  }
  const asItStood = after && restoreRegions(path, old, now, homes);
  const known = language.shadows?.(before) ?? [];
  for (const name of language.shadows?.(asItStood ?? '').filter((shadow) => !known.includes(shadow)) ?? []) {
    const user = tests.find(({ test }) => test.code.split(/\W+/).includes(name));
    if (user) return { violation: `\`${name}\` was redefined for ${user.test.title} in ${path}` };
  }
  return { asItStood };
}
