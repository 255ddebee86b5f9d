export interface SourceFile {
  bytes: Uint8Array;
  /** Permission bits. */
  mode: number;
}

export interface TrackedSource {
  head: string;
  indexSha256: string;
  /** A fingerprint of each tracked file as it is on disk: its bytes and whether it is executable, or its link target. */
  files: Map<string, string>;
}

/** How to run a command in a copy. */
export interface CopiedTree {
  cwd: string;
  /** Words to put before the command, so that it sees the copy at the original's path. Empty where that cannot be done. */
  launcher: string[];
}

/**
 * A working tree, as a numeric campaign sees it. Paths are relative to `root`. Git's index and refs are only read.
 * What cannot be identified whole, such as a submodule or a file behind a linked folder, throws `LEDGER_REFUSED`.
 */
export interface Checkout {
  /** Reads every byte of every tracked file. */
  survey(root: string): Promise<TrackedSource>;
  /** Tracked paths that Git sees as different from HEAD. */
  editedPaths(root: string): Promise<string[]>;
  /** Null for a missing file. Anything but a regular file is refused. */
  read(root: string, path: string): SourceFile | null;
  /** Atomic and durable. Null deletes. */
  write(root: string, path: string, file: SourceFile | null): void;
  /** The folders that writing these files would create, deepest first. */
  missingFolders(root: string, paths: readonly string[]): string[];
  removeEmptyFolders(root: string, folders: readonly string[]): void;
  /** Copies the tree, ignored files included, as a repository of its own. `to` and `without` are absolute. */
  copy(root: string, to: string, without: string): Promise<CopiedTree>;
  /** Writes a patch that `git apply` takes. */
  writePatch(changes: { path: string; from: SourceFile | null; to: SourceFile | null }[], to: string): Promise<void>;
}
