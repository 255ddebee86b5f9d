export interface CommentSyntax {
  /** Sticky. It matches where a comment starts that ends with its line. */
  toEndOfLine?: RegExp;
  blocks: [opener: string, closer: string][];
}

const SLASHES: CommentSyntax = {
  // An edit can start inside a block comment, where only the stars in the margin show it.
  toEndOfLine: /\/\/|\*(?<=^\s*\*)(?=[\s/]|$)/y,
  blocks: [['/*', '*/']],
};

const HASH: CommentSyntax = {
  toEndOfLine: /#(?<![$\\{]#)/y,
  blocks: [
    ['"""', '"""'],
    ["'''", "'''"],
  ],
};

const DASHES: CommentSyntax = {
  toEndOfLine: /--/y,
  blocks: [
    ['/*', '*/'],
    ['--[[', ']]'],
  ],
};

const SYNTAXES: [files: RegExp, syntax: CommentSyntax][] = [
  [/\.(?:[cm]?[jt]sx?|jsonc|vue|svelte|s?css|less|php|dart|java|kts?|scala|groovy|gradle)$/, SLASHES],
  [/\.(?:rs|go|c[cs]?|[ch]pp|cxx|hh?|mm?|swift|zig|proto)$/, SLASHES],
  [/\.(?:pyi?|rb|p[lm]|sh|bash|bats|zsh|ps1|exs?|jl|[rR]|nix|tf|ya?ml|toml|cmake|mk)$/, HASH],
  // Without an extension, it is most likely a script, a Makefile or a Dockerfile.
  [/(?:^|\/)(?:\.?[^./]+|CMakeLists\.txt)$/, HASH],
  [/\.(?:sql|lua|hs|elm)$/, DASHES],
  [/\.(?:html?|xml|svg|mdx?)$/, { blocks: [['<!--', '-->']] }],
];

/** In a kind of file that is not known, nothing is a comment. */
export const commentSyntaxOf = (path: string): CommentSyntax =>
  SYNTAXES.find(([files]) => files.test(path))?.[1] ?? { blocks: [] };
