import { isWithin } from '../../machines/paths.ts';
import type { FileChange } from '../../machines/round/change.ts';
import { programsBehindScripts, scriptsIn } from '../../machines/round/package-scripts.ts';
import { normalizePath } from '../../machines/round/path-patterns.ts';
import type { Scope } from '../../machines/round/scope.ts';
import { type HarnessPaths, harnessPaths } from '../../machines/round/tripwires/harness-paths.ts';
import { startingFolder } from '../../machines/shell-folders.ts';
import { createRecent, type Recent } from '../host/recent.ts';
import type { Holdout, Vault } from '../ports/vault.ts';
import type { Check, TrialResult } from '../ports/worker.ts';
import { amendTexts, readTexts, type TextFile } from './text-files.ts';

export interface HarnessTools {
  vault: Vault;
  /** Runs the subject's command on a tree, whatever total a phase demands. */
  run(tree: string, holdouts: Holdout[]): Promise<TrialResult>;
}

export interface HarnessSubject extends Pick<Check, 'command' | 'holdouts'> {
  /** A candidate on which `command` is green, and the tree that it was made from. */
  tree: string;
  input: string;
  scope: Scope;
  /** What the candidate changed, beside tests. */
  changes: FileChange[];
}

export interface TestFile extends TextFile {
  isNamed: boolean;
  isHeldOut: boolean;
}

const RECENT_TREES = 16;
// Each gate of a tree asks again, and every path is tried on fifty patterns.
const knownPaths = new WeakMap<Vault, Recent<HarnessPaths>>();

/** The files that may hold the command's tests, held-out ones included. */
export async function readHarness(vault: Vault, subject: HarnessSubject): Promise<TestFile[]> {
  const { tree, input, scope, command, holdouts } = subject;
  const folder = startingFolder(command);
  const manifest = await vault.read(tree, normalizePath(`${folder}/package.json`));
  const programs = programsBehindScripts([command], scriptsIn(manifest)).map((program) => `'${folder}/${program}'`);

  const heldOut = new Map<string, TextFile>();
  for (const holdout of holdouts)
    for (const file of await readHoldout(vault, input, holdout)) heldOut.set(file.path, file);
  const recentPaths = knownPaths.get(vault) ?? createRecent(RECENT_TREES);
  knownPaths.set(vault, recentPaths);
  const { all, named } = await recentPaths([tree, input, scope, command, holdouts], async () => {
    const visible = (await vault.list(tree)).filter((path) => !heldOut.has(path));
    return harnessPaths(visible, [...heldOut.keys()], scope, [command, ...programs]);
  });
  const stored = await readTexts(
    vault,
    tree,
    all.filter((path) => !heldOut.has(path)),
  );
  return [...stored, ...all.flatMap((path) => heldOut.get(path) ?? [])].map((file) => ({
    ...file,
    isNamed: named.has(file.path),
    isHeldOut: heldOut.has(file.path),
  }));
}

async function readHoldout(vault: Vault, input: string, { path, overlay }: Holdout): Promise<TextFile[]> {
  const paths = await vault.list(overlay ?? input);
  if (!overlay)
    return readTexts(
      vault,
      input,
      paths.filter((each) => isWithin(each, path)),
    );
  return (await readTexts(vault, overlay, paths)).map((file) => ({
    ...file,
    path: normalizePath(`./${path}/${file.path}`),
  }));
}

/** Runs the command with its tests rewritten. Held-out ones are laid over the others, so that they enter no candidate. */
export async function runRewritten<File extends TestFile>(
  { vault, run }: HarnessTools,
  { tree, holdouts }: Pick<HarnessSubject, 'tree' | 'holdouts'>,
  files: File[],
  rewrite: (file: File) => string,
): Promise<TrialResult> {
  const hidden = files.filter((file) => file.isHeldOut && rewrite(file) !== file.text);
  const overlays = hidden.length > 0 ? [{ path: '', overlay: await amendTexts(vault, null, hidden, rewrite) }] : [];
  const visible = files.filter(({ isHeldOut }) => !isHeldOut);
  return run(await amendTexts(vault, tree, visible, rewrite), [...holdouts, ...overlays]);
}
