import type { DiskUse } from '../../machines/commander/budget.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { HeldTests } from '../../machines/round/held-tests.ts';
import type { Scope } from '../../machines/round/scope.ts';
import type { Entry } from '../../machines/round/spec.ts';
import type { Expectation, Verdict } from '../../machines/round/tally.ts';
import type { AgentCall, AgentResult, AgentSpend, RunningAgent } from './agents.ts';
import type { JobResult } from './jobs.ts';
import type { Holdout } from './vault.ts';

/** What a job sees. Trees are hashes in the vault. */
export interface TreeLayout {
  /** The tree that the job starts from. It must not be a candidate. */
  input: string;
  /** The files to lay out: `input`, or a candidate that shows as uncommitted changes to it. */
  tree: string;
  /** Folders of held-out tests to leave out, of the files and of the objects. */
  without: string[];
  /**
   * The trees of the commits after the base, oldest first. By default there is at most one, the input's. Checks run on a
   * commit right above them, and an agent's `input` is one too.
   */
  checkpoints?: string[];
}

/** Which of a unit's changes become its candidate. */
export type { DiskUse };

export interface Capture {
  scope: Scope;
  /** A tree that does not count as a result, beside the input. */
  unchanged?: string | null;
  /** Putting the input back is a result, as when upstream's side of every conflict is the right one. */
  mayRestore?: boolean;
  /** Nothing that exists may be changed or removed, so that a harness cannot weaken the tests that are there. */
  addsOnly?: boolean;
  /** Globs of what others will write later, which it may need although they are dropped. */
  awaited?: string[];
  /** A change that passes the scope is then frozen as exactly these paths, ignored or not. */
  verbatim?: string[];
}

/** A file to lay in an agent's folder: a patch between two trees, or a text. */
export type Exhibit = { path: string } & ({ from: string; to: string } | { text: string });

export interface AgentOrder
  extends Pick<AgentCall, 'role' | 'program' | 'model' | 'effort' | 'schema' | 'env' | 'timeoutMs' | 'probe'> {
  /** Attempts at one question have keys in one folder. */
  key: string;
  prompt: string;
  /** Null for an empty folder. */
  layout: TreeLayout | null;
  exhibits?: Exhibit[];
  capture?: Capture;
  /** The key that `warn` reaches a unit by. */
  warning?: string;
}

/** An order that may have been given already, which needs no prompt to be found. */
export type PlacedOrder = Omit<AgentOrder, 'prompt'>;

export interface Frozen {
  entry: Entry;
  /** Changed paths that were left out. */
  dropped?: string[];
  /** Work that is refused only for being incomplete, as a tree for the same unit to go on from. */
  draft?: string;
}

/** Paths in a structured answer start at the root of the tree. */
export type AgentReturn = AgentResult & {
  stderr: string;
  /** With a `capture`, however the agent ended. */
  frozen?: Frozen;
  /** From a probe: when the way to the backend last changed. An agent that started before may have been shut out. */
  routedAt?: number;
};

export interface Check {
  command: string;
  timeoutMs: number;
  expect: Expectation;
  /** The held-out tests that it runs with. */
  holdouts: Holdout[];
  /** A gate has one: a proven tree, on which the command shows whether it is flaky by itself. */
  control?: string;
  /** A suite that may be red has these, and the key for more runs of its control. A checker applies them, not a worker. */
  held?: HeldTests & { controlKey: string };
  /** A finding's script: only its exit code counts. */
  isReproducer?: boolean;
  /** The finding whose script it is, once a repair has turned that green. */
  finding?: string;
  /** It proves something, so in any doubt `setup` runs on its own tree. */
  ownBuild?: boolean;
}

export interface Trial extends TreeLayout {
  key: string;
  checks: Check[];
  /** Asks for `written`. Any of these paths counts as written even if it got the same bytes again. */
  watched?: string[];
  /** Runs on a commit of its own, as a candidate does, although `tree` is the input. */
  emptyCommit?: boolean;
  /** That of the tree's commit. By default, a stand-in in the repository's style. */
  message?: string;
  /** Its pass may arm a round's clock, so it goes before other tests. */
  isUrgent?: boolean;
  /** Trials that give the same name run in the same place, cleaned, so that their times can be compared. */
  bench?: string;
  /**
   * If it is red, the user is to be told what the sandbox kept from it, which may take one more run. For checks that are
   * meant to be red, `suspects` tells only of what their output points to.
   */
  explains?: 'fully' | 'suspects';
}

/** The run that decided: the first red one, or else the first. The tally is always the first check's. */
export interface TrialResult extends Verdict, Pick<JobResult, 'outcome' | 'exitCode'> {
  check: Check;
  /** The end of what it printed, and the key of the whole. */
  output: { stdout: string; stderr: string };
  log: string;
  /** How long it ran. */
  ms: number;
  /** The paths that the run changed, unless Git ignores them. */
  written?: string[];
  /** With `watched`: tracked files that `setup` wrote, and that were put back before the run. */
  undone?: string[];
  /** With `explains`, in words for the user. */
  withheld?: string;
}

/** What can keep a worker busy, beside agents. */
export type Chore = 'workspace' | 'setup' | Check;

/** A worker passes each chore through this, and gets back what the work gives. */
export type WatchChore = <Value>(key: string, chore: Chore, work: Promise<Value>) => Promise<Value>;

export const SETUP_FAILED = 'The setup command failed.';

export const setupError = (log: string, output: string): CampaignError =>
  new CampaignError(
    'INFRASTRUCTURE_FAILED',
    `The setup command failed on a tree that it has to work on. Mend the cause, then resume. From ${log}:\n${output}`,
  );

/**
 * The seam above the workspaces: an agent runs on a tree and gives a candidate, and checks run on a tree and give a
 * result. All that crosses it is plain data, with no local path. A key names a job and its evidence, and what has run
 * under a key is adopted, never repeated. Aborting a signal stops the watching, not the job.
 */
export interface Worker extends AgentWorker {
  runChecks(trial: Trial, signal: AbortSignal): Promise<TrialResult>;
  /** Whether `setup` has credentials on the user's own commit that it lacks on a model's work. */
  withholdsCredentials?(): boolean;
  /** Whether checks are waiting for their turn. */
  hasQueue(): boolean;
  /** Ends every job under a key, and drops the work that they left unfrozen. */
  endAll(key: string): Promise<void>;
  /** Frees the workspaces that are still held under a key, once nothing runs there. */
  release(key: string): void;
  /** Measured, once something has run. */
  diskUse?: () => DiskUse | undefined;
  /** Deletes the workspaces that nothing holds, and what they shared. */
  freeDisk?(): Promise<void>;
}

export interface AgentWorker {
  runAgent(order: AgentOrder, signal: AbortSignal): Promise<RunningAgent<AgentReturn>>;
  /** The agent that an earlier order started, unless it was ended or lost. */
  findAgent(order: PlacedOrder): Promise<RunningAgent<AgentReturn> | undefined>;
  /** Ends an agent and finds it. The workspace of one that had not finished is held until `salvage` or `endAll`. */
  endAgent(order: PlacedOrder): Promise<RunningAgent<AgentReturn> | undefined>;
  /** Freezes what an agent that was ended left in its workspace, and frees that. */
  salvage?(order: PlacedOrder): Promise<Frozen | undefined>;
  /** What an agent that is no longer running had reported of its cost. */
  spentBy?(order: PlacedOrder): Promise<AgentSpend | undefined>;
  /** Null withdraws the warning. */
  warn(warning: string, text: string | null): Promise<void>;
  /** Whether a probe has yet to show where this backend is, for its agents to be let through to it. */
  needsProbe?(backend: Pick<AgentCall, 'role' | 'program' | 'model' | 'effort'>): boolean;
}
