import type { FileChange } from './change.ts';
import { isDependencyList, lockedBy } from './lockfiles.ts';
import { addedCode, hasWord, isLoading, isSource, refersTo } from './references.ts';
import { isTestFile } from './test-conventions.ts';

const DECLARATION =
  /\b(?:def|fn|func|function|class|struct|enum|trait|interface|type|define)\s+(?:\([^)]*\)\s*)?(\w{3,})|^(?:(?:export|pub|const|let|var|static)\s+)*(?:exports\.)?(\w{3,})\s*(?::[^=]*)?=|^\s*(?:async |static )*(\w{3,})\([^)]*\)\s*\{/;
const KEY = /^\s*["']?([\w@./-]{3,})["']?\s*[:=]/;
const DATA = /\.(json|ya?ml|toml|properties|ftl)$/;
/** These set or show what the code reads, and the code does not read them. */
const ABOUT_THE_CODE = /(^|\/)(\.|docs?\/)|example|sample|compose|openapi|deploy|chart/i;
const DEPENDENCY = /^\s*(?:require |gem )?["']?([\w@./-]{2,})/;

export interface Parts {
  kept: FileChange[];
  /** A file that was added needs no lines here. */
  dropped: FileChange[];
  /** Every path of the candidate. */
  files: string[];
  /** What the changed files held in the input. */
  texts: Record<string, { before?: string }>;
}

/** Why what is kept is not whole without what was dropped, in one line. */
export function findNeed({ kept, dropped, files, texts }: Parts): string | undefined {
  const taken = new Set(files.flatMap((path) => path.split('/').flatMap((name) => [name, name.replace(/\.\w+$/, '')])));
  const isNew = (name: string, { path }: FileChange): boolean => !hasWord(texts[path]?.before ?? '', name);
  const ownNames = new Set(kept.flatMap(declaredIn));

  function needs(change: FileChange, lost: FileChange): boolean {
    if (lockedBy(change.path, lost.path) && lost.addedLines.some((line) => sharesName(line, change))) return true;
    if (lockedBy(lost.path, change.path)) return lost.kind === 'modified';
    if (lost.kind === 'added') return refersTo(change, lost.path, (name) => taken.has(name));
    if (isTestFile(lost.path) && !isTestFile(change.path)) return false;
    const lines = addedCode(change).filter((line) => !isDependencyList(lost.path) || isLoading(line));
    return declaredIn(lost).some(
      (name) =>
        !ownNames.has(name) && lines.some((line) => hasWord(line, name)) && isNew(name, lost) && isNew(name, change),
    );
  }
  for (const lost of dropped) {
    const change = kept.find((each) => needs(each, lost));
    if (change) return describeNeed(change.path, `${lost.kind === 'added' ? '' : 'the change to '}${lost.path}`);
  }
  return undefined;
}

export const describeNeed = (path: string, needed: string): string =>
  `${path} needs ${needed}, which was dropped because it is ignored or may not be changed. Do without it.`;

function declaredIn(change: FileChange): string[] {
  const pattern = isDependencyList(change.path) ? DEPENDENCY : isSource(change.path) ? DECLARATION : KEY;
  if (pattern === KEY && (!DATA.test(change.path) || ABOUT_THE_CODE.test(change.path))) return [];
  const code = addedCode(change).map((line) => (pattern === DECLARATION ? line.replace(/(['"`]).*?\1/g, '""') : line));
  return code.flatMap((line) => pattern.exec(line.slice(0, 500))?.slice(1).find(Boolean) ?? []);
}

function sharesName(manifestLine: string, { addedLines }: FileChange): boolean {
  const name = DEPENDENCY.exec(manifestLine)?.[1];
  return name !== undefined && addedLines.some((line) => hasWord(line, name));
}
