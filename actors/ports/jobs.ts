/**
 * What a confined job is for, which decides what it may reach. A `diagnosis` is a test run that is watched, to tell the
 * user what it missed. `own-setup` is `setup` on the user's own commit, with no model's work in it.
 */
export type Purpose = 'test' | 'diagnosis' | 'setup' | 'own-setup' | 'unit' | 'judge' | 'probe';

/** What a command of the user's own needs to reach its backend. */
export interface CommandLogin {
  /** The names of those that it inherits. */
  variables: string[];
  /** The files of the programs and scripts that it runs. */
  programs: string[];
  /** Written for this job alone: the text for each relative path. */
  files: Record<string, string>;
  /** As in a plan's `sandbox.network`. */
  hosts: string[];
  /** Its arguments and its own variables' values, in which its backend's address may be. */
  settings: string[];
}

/** What a confined job may touch, beside the system and its toolchains. */
export interface Confinement {
  /** These two win over `hidden`, also for paths inside a hidden folder. */
  writable: string[];
  readable: string[];
  /** Hidden on top of the home folder. */
  hidden: string[];
  /** Variables that it inherits, beside those of toolchains. A name may end in `*`. */
  env?: string[];
  /** What it may connect to, as in a plan's `sandbox.network`. */
  network?: string[];
  /** `test` by default, which gets the least. */
  purpose?: Purpose;
  /** Which agent program's login the job needs. Commands that run a candidate's code get none. */
  login?: 'claude' | 'claudex' | 'codex' | CommandLogin;
  /** Its working folder is mounted read-only, although it is among `writable`. */
  sealsFolder?: boolean;
  /**
   * Its working folder exists only for the job. There it finds `folder`, which is among `writable`, over `layers`,
   * which it cannot change. An earlier layer wins.
   */
  workspace?: { folder: string; layers: string[] };
  /** Folders that it finds laid under its build cache, and cannot change. What it adds goes to `keptIn`, or is lost. */
  buildCache?: { layers: string[]; keptIn?: string };
  /** Where a probe found the agent's backend, as `host:port`. */
  backend?: string[];
  /** The registries that the user's own tree names, as `host:port`, for the purposes that reach registries. */
  registries?: string[];
  /** For `setup`: a folder that keeps what it writes outside its workspace. */
  keepsDownloadsIn?: string;
  /** Such folders, whose files the job may use and cannot change. An earlier one wins. */
  downloads?: string[];
}

/** Plain data, so that another engine can serve it. */
export interface Job {
  /** The job's key, and where its output is kept. */
  folder: string;
  argv: string[];
  cwd: string;
  /** Laid over the inherited environment. */
  env?: Record<string, string>;
  /** Whether the job inherits model credentials. Only agents do. */
  credentials: boolean;
  /** More variables that it does not inherit: the keys of the user's own agent programs. */
  withheld?: string[];
  stdinPath?: string;
  /** The job ends itself after this long, watched or not. */
  timeoutMs: number;
  /** Yields the processor to other jobs, so that busy agents cannot time out a scoring run. */
  background?: boolean;
  /** Its output is text that was paid for, so a full disk makes it wait, where it ends any other job. */
  awaitsRoom?: boolean;
  confinement?: Confinement;
}

export interface JobResult {
  /** `ended` means by `end` or `endAll`; `lost` means that it vanished and left no exit code. */
  outcome: 'exited' | 'timeout' | 'ended' | 'lost';
  exitCode: number | null;
  startedAt: number;
  finishedAt: number;
  stdoutPath: string;
  stderrPath: string;
  /** Output past the cap was dropped from the middle; its start and its end are kept. */
  truncated: boolean;
  /** Set if it met a full disk: how long its standard output waited for room. */
  heldMs?: number;
}

export interface RunningJob {
  startedAt: number;
  /** True when `adopt` found it over. */
  hasFinished?: boolean;
  /** Where its output grows while it runs. Without it, an agent is done only when its job is. */
  stdoutPath?: string;
  /** Settles once nothing of the job is alive. Aborting rejects, and only stops watching. So does a sandbox that failed. */
  wait(signal: AbortSignal): Promise<JobResult>;
}

/** Detached processes that outlive their coordinator. */
export interface Jobs {
  /** The job in this folder if it is running, exited or timed out. One that was ended or lost has to be started anew. */
  adopt(folder: string): Promise<RunningJob | undefined>;
  /** What an ended or lost job left, after `adopt` has found none. */
  remains?(folder: string): Promise<JobResult | undefined>;
  /** Starts a job, replacing an ended or lost one. When this resolves, `adopt` finds it, from any process. */
  start(job: Job): Promise<RunningJob>;
  /** Ends the job and all that it started. A finished job keeps its result. */
  end(folder: string): Promise<void>;
  /** Ends every job whose folder is under `root`, whichever process started it. */
  endAll(root: string): Promise<void>;
}
