import { isLockfile } from '../round/lockfiles.ts';
import { isTestFile } from '../round/test-conventions.ts';
import { type CommentSyntax, commentSyntaxOf } from './comment-syntax.ts';
import { type Edit, parsePatch } from './parse-patch.ts';
import { tokenize } from './tokenize.ts';

/** What a patch is compared by: its paths, and the tokens and pairs of tokens that it adds or removes. */
export interface Features {
  code: Set<string>;
  /** Tests, documents and lockfiles, which can be far longer than the code that they go with. */
  rest: Set<string>;
}

const DOCUMENT = /\.(?:mdx?|rst|adoc)$/;
const INLINE_TEST = /^\s*(?:#\[(?:\w+::)?test\]|mod tests? \{)/;

export function featuresOf(patch: string): Features {
  const features: Features = { code: new Set(), rest: new Set() };
  for (const { path, edits, facts } of parsePatch(patch)) {
    const isCode = !(isTestFile(path) || DOCUMENT.test(path) || isLockfile(path));
    const main = isCode ? features.code : features.rest;
    const syntax = commentSyntaxOf(path);
    for (const fact of facts) main.add(`@${path}`).add(`@${path} ${fact}`);
    for (const { removed, added } of edits) {
      const testsStart = path.endsWith('.rs') ? startOfInlineTests(added) : added.length;
      addEdit(main, path, syntax, { removed, added: added.slice(0, testsStart) });
      addEdit(features.rest, path, syntax, { removed: [], added: added.slice(testsStart) });
    }
  }
  return features;
}

function startOfInlineTests(lines: string[]): number {
  const start = lines.findIndex((line) => INLINE_TEST.test(line));
  if (start < 0) return lines.length;
  return lines[start - 1]?.includes('#[cfg(test)]') ? start - 1 : start;
}

function addEdit(features: Set<string>, path: string, syntax: CommentSyntax, edit: Edit): void {
  const removed = tokenize(edit.removed, syntax);
  const added = tokenize(edit.added, syntax);
  const isOnlyCommentsOrLayout = removed.length === added.length && removed.every((token, at) => token === added[at]);
  if (isOnlyCommentsOrLayout) return;
  features.add(`@${path}`);
  addTokens(features, '-', removed);
  addTokens(features, '+', added);
}

function addTokens(features: Set<string>, sign: string, tokens: string[]): void {
  let previous: string | undefined;
  for (const token of tokens) {
    features.add(sign + token);
    if (previous) features.add(`${sign}${previous} ${token}`);
    previous = token;
  }
}
