import type { Confinement } from '../../actors/ports/jobs.ts';
import type { Holdout } from '../../actors/ports/vault.ts';
import type { DiskUse, TreeLayout } from '../../actors/ports/worker.ts';

export interface Layout extends TreeLayout {
  /** Held-out tests to lay over the files, for scoring. */
  overlays: Holdout[];
  /**
   * The files are a commit, as in a fresh clone, and not uncommitted changes. If `setup` builds from them, it has. They
   * are never on an overlay, where a test that renames a folder could fail and not say why.
   */
  isCommitted?: boolean;
  /** That commit is made even if it changes nothing. */
  emptyCommit?: boolean;
  /** Its message, in place of a stand-in. */
  message?: string;
  /** In any doubt whether `setup` builds from what `tree` changes, it runs on `tree`. */
  ownBuild?: boolean;
  /** Uses the input's `setup` whatever the files are, so that a candidate that breaks it can be repaired. */
  inputSetup?: boolean;
  /** Its occupant is a command of the plan. On the user's own commit, its build cache may then serve others. */
  mayWarm?: boolean;
}

/** Where a confined occupant finds packages, and what has been built already. */
export type Supplies = Pick<Confinement, 'downloads' | 'registries' | 'buildCache'>;

export interface Workspace {
  /** The folder that takes what the occupant writes. Without `layers` it has all the files. */
  path: string;
  /** Where the sandbox shows it, which is the same for every workspace. */
  shownAt?: string;
  /** The shared folders that the sandbox lays under it. An earlier one wins. */
  layers?: string[];
  /** What a confined occupant has to read beside `path`. */
  readable: string[];
  supplies?: Supplies;
  /** Tracked files that `setup` wrote, and that were put back. */
  undone?: string[];
}

export type Lease = Workspace | { setupFailed: { logPath: string } };

/** A pool of blind workspaces. A lease is held by key and survives a restart. */
export interface Workspaces {
  /** A clean workspace, with `setup` done. Leasing a key again cleans its workspace again. */
  lease(key: string, layout: Layout, signal: AbortSignal): Promise<Lease>;
  find(key: string): Workspace | undefined;
  /** Paths that differ from the leased tree, with their size now. Ignored files and the output of `setup` are not listed. */
  changedPaths(key: string): Promise<{ path: string; bytes: number }[]>;
  /** The new files in these folders that Git ignores, less the output of `setup`. */
  ignoredPaths(key: string, folders: string[]): Promise<string[]>;
  /**
   * Stores the leased tree with these paths as they are now, and with any left-out folders back in it. Throws
   * `ConversionError` for a file that cannot be stored as the user's Git would.
   */
  freeze(key: string, paths: string[]): Promise<string>;
  /** Frees this key, and every key that starts with it and a slash. */
  release(key: string): void;
  /** Shares the build cache of an occupant that has ended, if it was trusted. */
  keepCache(key: string): Promise<void>;
  /** With so many tests at once. Known once there has been a lease. */
  diskUse(atOnce: number): DiskUse | undefined;
  /** Every later lease is a plain copy, also after a restart. */
  avoidOverlays(): void;
  /** Deletes all that no lease needs. A later one lays it out again. */
  shrink(): Promise<void>;
}
