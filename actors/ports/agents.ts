import type { Trouble } from '../../machines/round/events.ts';
import type { SeatProgram } from '../../machines/round/programs.ts';
import type { Usage } from '../../machines/round/usage.ts';
import type { Confinement } from './jobs.ts';

export interface AgentCall {
  /** The call's key, and where its output is kept. */
  folder: string;
  /** A unit can write and run commands. A judge (an SL or the CMDR) can only read. */
  role: 'unit' | 'judge';
  /** Only where the user has seated one. Otherwise a judge's is `claude`, and a unit's is the run's `units`. */
  program?: SeatProgram;
  model: string;
  effort?: string;
  promptPath: string;
  /** The JSON Schema of the answer, when it is structured. */
  schema?: object;
  cwd: string;
  /** The `CAMPAIGN_*` variables. What appears at `CAMPAIGN_WARNING_PATH` is pushed to the model where the program allows. */
  env: Record<string, string>;
  /** A folder outside `cwd` that the unit has to write in. */
  outputFolder?: string;
  timeoutMs: number;
  /** A probe of the backend, which should fail fast instead of retrying. */
  probe?: boolean;
  confinement?: Confinement;
}

export type AgentOutcome =
  /** `structured` is whatever the model gave for the schema: unchecked, and possibly missing. */
  | { status: 'answered'; text: string; structured?: unknown }
  /** A usage limit. `resetsAt` is in epoch milliseconds. */
  | { status: 'limited'; message: string; resetsAt: number | null; trouble?: Trouble }
  /** `wasKilled` means from outside, as by a shutdown or for want of memory. */
  | { status: 'failed'; message: string; wasKilled?: boolean; trouble?: Trouble }
  | { status: 'timeout' };

/** It is not the model's fault, so the call is made again. */
export const SPOILED = { status: 'failed', message: 'A full disk spoiled its work.', wasKilled: true } as const;

export type AgentResult = AgentOutcome & {
  finishedAt: number;
  /** All input and output tokens, less cache reads. */
  tokens: number;
  /** The size of the conversation at its largest. */
  contextTokens: number;
  usage?: Usage;
  /** Its output had to wait for room on the disk. */
  wasHeld?: boolean;
  stderrPath?: string;
};

/** What a call reported of its cost, however it ended. */
export type AgentSpend = AgentOutcome & Pick<AgentResult, 'tokens' | 'usage'> & { startedAt: number };

export interface RunningAgent<Result = AgentResult> {
  startedAt: number;
  /** True when `adopt` found it over, so that its result is heard before a deadline that passed meanwhile. */
  hasFinished?: boolean;
  /** Aborting rejects, and only stops watching. */
  wait(signal: AbortSignal): Promise<Result>;
}

/** The models. The three methods mean what they do for jobs. */
export interface Agents {
  adopt(call: Pick<AgentCall, 'folder' | 'role' | 'program'>): Promise<RunningAgent | undefined>;
  start(call: AgentCall): Promise<RunningAgent>;
  end(folder: string): Promise<void>;
  /** What a call that is no longer running had reported, also if it was ended or lost. */
  spentBy?(call: Pick<AgentCall, 'folder' | 'role' | 'program'>): Promise<AgentSpend | undefined>;
}
