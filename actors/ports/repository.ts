export interface RepositoryFacts {
  /** The top of the checkout. */
  root: string;
  /** The folder with the objects and refs, which a linked worktree keeps elsewhere. */
  gitFolder: string;
  head: string;
  /** The branch that is checked out, if one is. */
  branch?: string;
  /** The commit that is checked out, where `head` is one of the uncommitted work on top of it. */
  changesOn?: string;
  /** The paths that differ from what is checked out. An untracked folder is one entry. */
  changes: string[];
  /** What the user should know. */
  notes: string[];
}

export interface ChangesRequest {
  parent: string;
  /** The commit of an earlier call, which is given again if nothing has changed since. */
  earlier?: string;
  /** Absolute paths whose untracked files are not taken. */
  without: string[];
}

export interface TakenChanges {
  /** The parent itself, if nothing differs from it. */
  commit: string;
  paths: string[];
  /** Untracked repositories inside the checkout. */
  skipped: string[];
}

export interface CheckpointRequest {
  branch: string;
  parent: string;
  /** A tree in the vault. Null makes no commit: the branch and the tag point at `parent`. */
  tree: string | null;
  message: string;
  tag: string | null;
  /** The branch may be taken from this commit, which is first kept under another branch's name. */
  replaces?: { commit: string; keptAs: string };
}

/** With `isTagTaken`, the same request may succeed under another tag. */
export type CheckpointOutcome = { commit: string } | { pending: string; isTagTaken?: true };

export interface RefObstacle {
  ref: string;
  /** The same ref, or one that is a folder of it or under it. */
  other: string;
  /** The worktree that has `other` checked out. */
  checkout?: string;
}

/** The refs that one campaign is going to make. */
export interface RefClaim {
  id: string;
  gitFolder: string;
  refs: string[];
}

export interface RivalClaim {
  ref: string;
  /** The other campaign's state folder. */
  state: string;
  isRunning: boolean;
}

export interface RefClaims {
  /** The claims of running or waiting campaigns that clash with this one. With none, it is kept, outside the repository. */
  claimRefs(claim: RefClaim): Promise<RivalClaim[]>;
}

/** Questions about the user's history. */
export interface Ancestry {
  /** The commit that a name stands for, if any. */
  commitOf(name: string): Promise<string | undefined>;
  currentBranch(): Promise<string | undefined>;
  /** The latest commit that both lead back to, if they have one. */
  forkOf(one: string, other: string): Promise<string | undefined>;
  /** The first-parent line after `from`, oldest first. */
  commitsBetween(from: string, to: string): Promise<{ commit: string; message: string }[]>;
}

export type Repository = GitRepository & RefClaims;

/**
 * The user's repository. Only objects, the campaign's branch and its tags are ever written. When a `signal` aborts, Git
 * and all that it started are ended, and the call rejects with the signal's reason.
 */
export interface GitRepository extends Ancestry {
  /** Throws `BAD_REPOSITORY` for one that a campaign cannot work from, or cannot commit to when it has to. */
  inspect(options: { commits: boolean; pushes: boolean }): Promise<RepositoryFacts>;
  /** Notes what this repository can be known by, after a move or a rewrite of `base`. */
  mark(base: string): Promise<void>;
  /** Whether it is the repository of the campaign that began at `base`, or a clone of it. Undefined if nothing tells. */
  isOwn(base: string): Promise<boolean | undefined>;
  hasCommit(commit: string): Promise<boolean>;
  /** Commits the uncommitted work on no branch, and keeps a copy with the campaign. */
  commitChanges(request: ChangesRequest): Promise<TakenChanges>;
  /** Puts that commit back, if it was pruned. */
  restoreChanges(commit: string, parent: string): Promise<void>;
  /** The start of the messages that lead to a commit, merges aside, latest first. None if it is gone. */
  recentMessages(commit: string): Promise<string[]>;
  /** Which of these full ref names exist, or cannot be created because of one that does. */
  takenRefs(refs: string[]): Promise<string[]>;
  /** What is in the way of each that is taken, counting a branch that is checked out and has no commit yet. */
  obstaclesTo(refs: string[]): Promise<RefObstacle[]>;
  /** The checkout's files that Git does not ignore, committed or not, from its top. */
  checkoutFiles(): Promise<string[]>;
  /** Which of these paths Git would ignore as new files. They need not exist. */
  ignoredAmong(paths: string[]): Promise<string[]>;
  /** What the checkout has that Git ignores, from its top. An ignored folder is one entry, which ends in a slash. */
  ignoredPaths(): Promise<string[]>;
  /** Idempotent. Never moves a tag, or a branch that is not at `parent`. `pending` is the cause and its fix. */
  checkpoint(request: CheckpointRequest, signal: AbortSignal): Promise<CheckpointOutcome>;
  /** Pushes these full ref names, never by force. */
  push(refs: string[], signal: AbortSignal): Promise<{ remote: string } | { pending: string }>;
}
