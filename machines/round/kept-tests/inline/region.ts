export interface Span {
  start: number;
  end: number;
}

/** A test, or a helper of tests. */
export interface InlineTest extends Span {
  /** For a message, such as "the test `adds`". */
  title: string;
  /** Only a test with the same name can be this one, changed. */
  name: string;
  /** Is compared as a file of tests is. */
  code: string;
  /** What must stay exactly as it is: the conditions under which it runs, and the output that it expects. */
  terms: string;
  /** Tests that part ways may each take a copy of it. */
  isHelper?: boolean;
}

/** A stretch of a source file that is there only for tests, and is put back as a whole. */
export interface Region extends Span {
  /** Finds the same region in another version of the file. */
  place: string;
  tests: InlineTest[];
  /** What stands before each of its lines but the first, where that changes as it moves. */
  margin?: string;
  /** Takes its place where it is new. Without one it stays, since other files may need it. */
  standIn?: string;
  /** A test of its kind to add at the end of a file, which shows whether such tests run there. */
  probe: string;
  /** Of a declaration such as `mod tests;`: the module, which is in another file. */
  declares?: string;
  /** Of a module of tests: the names that it has from around it, its own, and a statement for each that it imports. */
  names?: { around: Set<string>; own: Set<string>; imports: Map<string, string> };
}

/** A file before or after a change. */
export interface Version {
  path: string;
  source: string;
  regions: Region[];
}

/** The blanks in a probe. It passes if its outcome is 0. */
export const PROBE = { name: '<name>', outcome: '<outcome>' } as const;

export const lineStartAt = (source: string, offset: number): number => source.lastIndexOf('\n', offset - 1) + 1;

export interface Line extends Span {
  text: string;
}

export const linesOf = (source: string, { start, end }: Span): Line[] =>
  [...source.slice(start, end).matchAll(/^.*(?=\r?\n|$)/gm)]
    .filter(({ index }) => source[start + index - 1] !== '\r')
    .map(({ 0: text, index }) => ({ text, start: start + index, end: start + index + text.length }));
