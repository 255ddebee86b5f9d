import { pythonDoctests } from '../kept-tests/inline/doctests.ts';
import { withInsertions } from './insertions.ts';

/** A docstring with examples. */
export interface Docstring {
  title: string;
  /** Its examples, by which it is known in any file and under any name. */
  key: string;
  offset: number;
  margin: string;
}

const BASE = 970_970_000;

export function docstringsIn(source: string): Docstring[] {
  const found = new Map<string, Docstring>();
  for (const { place, start, margin = '', tests } of pythonDoctests(source)) {
    const known = found.get(place) ?? { title: tests[0]?.title ?? '', key: '', offset: start, margin };
    found.set(place, { ...known, key: known.key + JSON.stringify(tests.map(({ code, terms }) => [code, terms])) });
  }
  return [...found.values()];
}

/** Starts each numbered docstring with an example that fails. It is a sum, so only running it prints the result. */
export const withFailingExamples = (source: string, numbers: ReadonlyMap<string, number>): string =>
  withInsertions(
    source,
    docstringsIn(source)
      .filter(({ key }) => numbers.has(key))
      .map(({ key, offset, margin }) => ({ offset, text: `>>> ${BASE} + ${numbers.get(key)}\n${margin}` })),
  );

/** Numbers start at 1. */
export const hasRunExample = (printed: string, number: number): boolean => printed.includes(`${BASE + number}`);
