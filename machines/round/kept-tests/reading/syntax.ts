/** As much of a language as it takes to tell its statements apart. Each pattern is sticky. */
export interface Syntax {
  comment?: RegExp;
  /** Whether one block comment may hold another. */
  nestsComments?: boolean;
  string?: RegExp;
  /** What is read as one word, though it looks like a comment or like several tokens. */
  verbatim?: RegExp;
  /** What ends a statement: punctuation and the likely line ends, every line end, or that and indentation for blocks. */
  layout: 'free' | 'lines' | 'indented';
  /** Matches the sketch of an import statement. */
  imports?: RegExp;
  /** What opens a decorator, an annotation or an attribute. */
  decorator?: '@' | '#' | '[';
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'y');

const SLASHES = anyOf(/\/\/.*/, /\/\*[\s\S]*?(?:\*\/|$)/);
const HASH = /(?<!\S)#.*/y;
const DOUBLE = /"[^"\\\n]*(?:\\(?:\r\n|[\s\S])[^"\\\n]*)*"/;
const SINGLE = /'[^'\\\n]*(?:\\(?:\r\n|[\s\S])[^'\\\n]*)*'/;
const TRIPLE = anyOf(/"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"""/, /'''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*'''/);
const QUOTED = anyOf(TRIPLE, DOUBLE, SINGLE);
const CHARACTER = /'(?:\\.[^'\n]{0,9}|[\ud800-\udbff].|[^'\\\n])'/;
const TEMPLATE = /`[^`\\$]*(?:(?:\\[\s\S]|\$\{[^`{}]*(?:`[^`]*`[^`{}]*)+\}|\$)[^`\\$]*)*?`/;
const REGULAR_EXPRESSION =
  /(?=\/)(?<=(?:[(,=:[!&|?{;]|=>|return)\s*)\/(?![*/])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\//;

const BRACES: Syntax = { comment: SLASHES, string: QUOTED, layout: 'free', imports: /^import /, decorator: '@' };
const SCRIPT: Syntax = { comment: HASH, string: QUOTED, layout: 'indented' };
const DATA: Syntax = { layout: 'lines' };

export const RUST: Syntax = {
  comment: SLASHES,
  nestsComments: true,
  string: anyOf(/[bc]?r(#*)"[\s\S]*?"\1/, /"[^"\\]*(?:\\[\s\S][^"\\]*)*"/, CHARACTER),
  layout: 'free',
  imports: /^(pub (\( )?)?(use|extern crate) /,
  decorator: '#',
};

export const PYTHON: Syntax = { ...SCRIPT, comment: /#.*/y, imports: /^(from [\w .]+ )?import /, decorator: '@' };

const SYNTAXES: Record<string, Syntax> = {
  rs: RUST,
  'py pyi': PYTHON,
  'js jsx mjs cjs ts tsx mts cts': {
    ...BRACES,
    string: anyOf(DOUBLE, SINGLE, TEMPLATE),
    verbatim: anyOf(REGULAR_EXPRESSION, /\/\/ *@ts-(?:nocheck|ignore|expect-error)/),
    imports: /^import (?![.(])|^((const|let|var) \S+ = )?(require|await import) \(( \. \w+)*$/,
  },
  go: {
    ...BRACES,
    string: anyOf(DOUBLE, CHARACTER, /`[^`]*`/),
    // An example's expectation is a comment.
    verbatim: anyOf(/\/\/(?:go:build| \+build) .*/, /\/\/ *(?:[Uu]nordered o|[Oo])utput:.*(?:\r?\n[ \t]*\/\/.*)*/),
  },
  'java groovy dart': BRACES,
  'kt kts scala swift': { ...BRACES, nestsComments: true },
  'c h cc cpp cxx hh hpp m mm': {
    comment: anyOf(SLASHES, /#[ \t]*(?:include|import)\b.*/),
    string: anyOf(/R"(\w*)\([\s\S]*?\)\1"/, DOUBLE, CHARACTER),
    layout: 'free',
  },
  cs: { ...BRACES, imports: /^using (?!var )[\w .]+$/, decorator: '[' },
  php: { ...BRACES, imports: /^(use|require|require_once) /, decorator: '#' },
  zig: { comment: /\/\/.*/y, string: anyOf(DOUBLE, CHARACTER, /\\\\.*/), layout: 'free', imports: / = @ import \(/ },
  d: { ...BRACES, comment: anyOf(SLASHES, /\/\+[\s\S]*?\+\//), string: anyOf(DOUBLE, CHARACTER, /`[^`]*`/) },
  rb: { ...SCRIPT, imports: /^require(_relative)? / },
  'ex exs': { ...SCRIPT, imports: /^(import|alias|require) / },
  'yml yaml feature r jl': SCRIPT,
  lua: { ...SCRIPT, comment: anyOf(/--\[\[[\s\S]*?\]\]/, /--.*/) },
  'sh bash bats pl t toml cmake': { ...SCRIPT, layout: 'lines' },
  'json jsonl': { string: anyOf(DOUBLE), layout: 'free' },
  snap: { ...DATA, verbatim: /(?<== )`[^`\\]*(?:\\[\s\S][^`\\]*)*`/y },
};

const BY_EXTENSION = new Map(
  Object.entries(SYNTAXES).flatMap(([names, syntax]) => names.split(' ').map((name) => [name, syntax] as const)),
);

export const extensionOf = (path: string): string => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '';

/** In a file of an unknown kind nothing is taken for a comment, so every word counts. */
export const syntaxOf = (path: string): Syntax => BY_EXTENSION.get(extensionOf(path)) ?? DATA;
