import { posix } from 'node:path';
import type { Vault } from '../../actors/ports/vault.ts';
import { textsOf } from '../../actors/round/texts.ts';
import type { FileChange } from '../../machines/round/change.ts';
import { describeNeed, findNeed } from '../../machines/round/needs.ts';
import { addedCode, isLoading, isSource } from '../../machines/round/references.ts';
import { isAttributesFile } from '../git/conversions/settings.ts';
import type { Workspaces } from '../workspaces/workspaces.ts';

/** How much of what was dropped is read, to see whether the rest needs it. */
const READ_DROPS = { bytes: 4 * 2 ** 20, files: 200 } as const;

/** Code that a build makes is ignored on purpose. */
const GENERATED = /(^|[/._-])(gen|generated|build|dist|out|target|vendor|venv|pb2?|version|local|config|min|d)[/._-]/i;

type Lost = { path: string; bytes: number };

interface Parts {
  input: string;
  candidate: string;
  kept: FileChange[];
  /** What was frozen to make the candidate. */
  keptPaths: string[];
  lost: Lost[];
}

/** New code that a broad ignore rule, such as `lib/`, caught in the folders where the candidate imports something. */
export async function ignoredCodeBeside(workspaces: Workspaces, key: string, kept: FileChange[]): Promise<Lost[]> {
  const importers = kept.filter((change) => isSource(change.path) && addedCode(change).some(isLoading));
  const folders = [...new Set(importers.map(({ path }) => posix.dirname(path)))].filter((folder) => folder !== '.');
  const endings = new Set(importers.map(({ path }) => posix.extname(path)));
  const paths = folders.length > 0 ? await workspaces.ignoredPaths(key, folders.slice(0, READ_DROPS.files)) : [];
  return paths
    .filter((path) => endings.has(posix.extname(path)) && !GENERATED.test(path))
    .map((path) => ({ path, bytes: 0 }));
}

/** Why a candidate is not whole without the changes that it lost, if it is not. */
export async function findLostNeed(
  { workspaces, vault }: { workspaces: Workspaces; vault: Vault },
  key: string,
  { input, candidate, kept, keptPaths, lost }: Parts,
): Promise<string | undefined> {
  // Without its attribute, a file that was to be encrypted would be stored in the clear.
  const attributes = lost.filter(isAttributesFile).map(({ path }) => path);
  if (attributes.length > 0) {
    const differences = await vault.diff(candidate, await workspaces.freeze(key, [...keptPaths, ...attributes]));
    const converted = differences.find((change) => !isAttributesFile(change));
    if (converted) return describeNeed(converted.path, `the change to ${attributes.join(', ')}`);
  }
  const files = await vault.list(candidate);
  const existing = new Set(files);
  const edited = lost.filter(({ path, bytes }) => existing.has(path) && bytes <= READ_DROPS.bytes);
  const paths = edited.slice(0, READ_DROPS.files).map(({ path }) => path);
  const edits = paths.length > 0 ? await vault.diff(input, await workspaces.freeze(key, paths)) : [];
  const modified = edits.filter(({ path, kind }) => paths.includes(path) && kind === 'modified');
  const added = lost.flatMap(({ path }): FileChange[] =>
    existing.has(path) ? [] : [{ path, kind: 'added', opaque: false, addedLines: [], removedCount: 0 }],
  );
  const texts = modified.length > 0 ? await textsOf(vault, [...kept, ...modified], input) : {};
  return findNeed({ kept, dropped: [...modified, ...added], files, texts });
}
