import type { FileChange } from '../../machines/round/change.ts';

export interface Holdout {
  /** Where the tests belong in a tree. Empty for the root. */
  path: string;
  /** Their files, as a tree to lay at `path`. Null when the base tree already has them there. */
  overlay: string | null;
}

/** The campaign's private Git store: the base tree, held-out tests and every candidate. No unit can read it. */
export interface Vault {
  /** Copies a commit's tree out of the user's repository. Idempotent. */
  importCommit(commit: string): Promise<{ tree: string; files: number; bytes: number }>;
  /** Freezes a folder of held-out tests, given by absolute path: tracked in `base`, untracked in the checkout, or outside it. */
  importHoldout(folder: string, base: string): Promise<Holdout>;
  /** Freezes files by path as a tree of their own. Null content leaves a path out, and a null tree is empty. */
  amend(tree: string | null, files: Record<string, { bytes: Uint8Array; executable: boolean } | null>): Promise<string>;
  /** Every file path in a tree. */
  list(tree: string): Promise<string[]>;
  read(tree: string, path: string): Promise<Uint8Array | undefined>;
  /** Those of these paths that are plain files, of at most `largest` bytes. */
  readFiles(
    tree: string,
    paths: string[],
    largest?: number,
  ): Promise<{ path: string; bytes: Uint8Array; executable: boolean }[]>;
  /** Git's mode of a path, such as `100755`. */
  modeOf(tree: string, path: string): Promise<string | undefined>;
  /** A rename is a deletion and an addition. */
  diff(from: string, to: string): Promise<FileChange[]>;
  /** A three-way merge. The tree has Git's markers in each text file that is among the conflicts. */
  merge(ancestor: string, upstream: string, checkpoint: string): Promise<{ tree: string; conflicts: string[] }>;
  /** `tree`, with these files or folders as `from` has them, or lacks them. */
  graft(tree: string, from: string, paths: string[]): Promise<string>;
  /** Writes a patch that `git apply` takes, binary files included. */
  writePatch(from: string, to: string, path: string): Promise<void>;
}
