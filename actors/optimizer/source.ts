import { relative, sep } from 'node:path';
import { listPaths, refuse } from '../../machines/optimizer/refusal.ts';
import {
  changedScopeFiles,
  type FileState,
  type ScopeState,
  type Surroundings,
} from '../../machines/optimizer/source.ts';
import { isWithin } from '../../machines/paths.ts';
import type { SourceFile } from '../ports/checkout.ts';
import { sha256 } from '../records/hash.ts';
import type { Ledger } from './ledger.ts';
import { MANIFEST, type RunFolder } from './run-folder.ts';

const PUT_BACK = 'Put that back, or start a new campaign.';

export interface Source {
  surroundings: Surroundings;
  scope: ScopeState;
  /** The text of the manifest, which `outside_sha256` is the hash of. */
  manifest: string;
}

export const stateOf = (file: SourceFile | null): FileState => file && { sha256: sha256(file.bytes), mode: file.mode };

export async function captureSource(run: RunFolder, root: string, scopeFiles: readonly string[]): Promise<Source> {
  const { head, indexSha256, files } = await run.checkout.survey(root);
  assertApart(run, root, [...scopeFiles, ...files.keys()]);
  const scope = scopeFiles.map((path) => stateOf(run.checkout.read(root, path)));
  for (const path of scopeFiles) files.delete(path);
  const manifest = JSON.stringify([...files]);
  return { surroundings: { head, index_sha256: indexSha256, outside_sha256: sha256(manifest) }, scope, manifest };
}

/** The scope files as they are now. Refuses when anything else that the campaign binds has changed. */
export async function currentScope({ run, frozen }: Ledger): Promise<ScopeState> {
  const { surroundings: now, scope, manifest } = await captureSource(run, frozen.root, frozen.config.scope_files);
  const then = frozen.surroundings;
  if (now.head !== then.head) refuse(`The source changed: HEAD moved from ${then.head} to ${now.head}. ${PUT_BACK}`);
  if (now.index_sha256 !== then.index_sha256)
    refuse(`The source changed: the Git index is not what it was at init. ${PUT_BACK}`);
  if (now.outside_sha256 !== then.outside_sha256) {
    refuse(`The source changed outside scope_files: ${nameChanges(run, manifest, then.outside_sha256)}. ${PUT_BACK}`);
  }
  return scope;
}

/** Refuses unless the whole source is that of the last checkpoint. */
export async function assertAtCheckpoint(ledger: Ledger, fix = PUT_BACK): Promise<void> {
  const scope = await currentScope(ledger);
  const changed = changedScopeFiles(ledger.frozen.config.scope_files, ledger.checkpoint.scope, scope);
  if (changed.length > 0) refuse(`The source changed since the last checkpoint: ${listPaths(changed)}. ${fix}`);
}

function assertApart(run: RunFolder, root: string, paths: readonly string[]): void {
  const folder = relative(root, run.path()).replaceAll(sep, '/');
  const clash = paths.find((path) => !folder || isWithin(path, folder) || isWithin(folder, path));
  if (clash === undefined) return;
  refuse(
    `The run folder ${run.path()} overlaps the scoped or tracked source at ${JSON.stringify(clash)}. Keep artifacts in a folder of their own.`,
  );
}

function nameChanges(run: RunFolder, manifest: string, expectedSha256: string): string {
  const stored = run.disk.read(run.path(MANIFEST)) ?? '';
  if (sha256(stored) !== expectedSha256) return 'a tracked file';
  const then = new Map<string, string>(JSON.parse(stored));
  const now: [string, string][] = JSON.parse(manifest);
  return listPaths(now.filter(([path, fingerprint]) => then.get(path) !== fingerprint).map(([path]) => path));
}
