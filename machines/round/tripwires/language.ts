/** A pattern, and its replacement as `String.replace` takes it. */
export type Rewrite = [RegExp, string];

/** What it takes to lay tripwires in one language. Patterns see code with its comments and strings blanked. */
export interface Language {
  files: RegExp;
  /** Where tests may stand in any source file, what starts them. */
  inlineTests?: RegExp;
  /** Leaves a file that runs no test, where an empty one would not build. */
  withoutTests?: Rewrite[];
  /** Comments, in the first group, or strings. */
  prose: RegExp;
  /** Blocks end where their indentation does, and not at a brace. */
  isIndented?: boolean;
  /** Words that open a block, in the first group, or close one. */
  blockWords?: RegExp;
  /** What ends a statement. */
  terminator: ';' | '';
  /** Gives a test without a block one. It sees the text as it is. */
  bracing?: Rewrite;

  /** The head of a test, up to where its body starts. A group `name` is the name by which a script could call it. */
  test?: RegExp;
  /** The head of a program's main function. */
  main?: RegExp;
  /** Matches a file whose top level may run the candidate in its own process. */
  script?: RegExp;
  /** A statement that loads code. */
  load?: RegExp;
  /** A statement that runs nothing yet. */
  definition?: RegExp;
  /** The head of a nested function, up to its brace. */
  closure?: RegExp;
  /** What checks a result, beside the words that all languages share. */
  check?: RegExp;
  /** The functions that a statement calls, in a language whose tests are plain functions of any name. */
  calls?: RegExp;
  /** What lets an honest body end early, beside the words that all languages share. */
  escape?: RegExp;

  /** A statement that fails a test and prints the word. */
  failTest?: string;
  /** A statement that ends a script with the status. */
  failScript?: string;
  /** A statement that prints `$MARK` past a runner's capture, where it can. */
  mark: string;
  /** A statement that ends a test or a hook as passed. */
  leave?: string;
  /** The head of a function that prepares tests or cleans up after them. */
  hook?: RegExp;
  /** Lets a file go on whatever its statement `$&` raises while loading code. */
  guardedLoad?: string;
  /** Assertions, and for each a use that cannot hold. */
  assertions: Rewrite[];
  /** Turns the harness's own ways out into failures. It sees the text as it is. */
  exits: Rewrite[];
  /** For a module whose imports run first wherever they stand: an import that runs `failure`. */
  hoisted?: { imports: RegExp; importOf(failure: string): string };
  /** Declarations that fail before a program's initializers and after them. With no `after`, its main function does. Those of `marking` print `$MARK` there. */
  initializers?: { before: string; after?: string; marking?: [string, string] };
}

/** Printed in two halves, so that a compiler or a linter that quotes the source does not print the word. */
export const WORD_HALVES = ['tripwire', 'sprung'] as const;

/** No runner, signal or convention gives this exit status. */
export const STATUS = 97;
