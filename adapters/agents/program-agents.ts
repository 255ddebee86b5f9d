import { statSync } from 'node:fs';
import type { AgentCall, Agents, RunningAgent } from '../../actors/ports/agents.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import type { UnitsProgram } from '../../machines/commander/choices.ts';
import { CampaignError } from '../../machines/errors.ts';
import { answerLeftBy, LINGERING, type WatchedCall, watchCall } from './call-watch.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { locateProgram, MOST_PROMPT_BYTES, type ProgramName } from './programs.ts';
import { readCall } from './read-call.ts';

export interface ProgramAgentsOptions {
  jobs: Jobs;
  units: UnitsProgram;
  /** Where `CLAUDE`, `CLAUDEX`, `CODEX` and `PATH` are read. The programs inherit the environment of `jobs`. */
  env: NodeJS.ProcessEnv;
  lingering?: typeof LINGERING;
}

type KnownCall = Parameters<Agents['adopt']>[0];

const DIALECTS = { claude, claudex: claude, codex };

/** Agents as jobs of the `claude`, `claudex` and `codex` programs. One never stands in for another. */
export function createProgramAgents({ jobs, units, env, lingering = LINGERING }: ProgramAgentsOptions): Agents {
  const coordinatorFolder = process.cwd();

  function programFor({ role, program }: KnownCall): ProgramName {
    if (typeof program === 'object') throw new CampaignError('BAD_INPUT', 'A command cannot take a seat yet.');
    return program ?? (role === 'judge' ? 'claude' : units);
  }

  function watched(call: KnownCall): WatchedCall {
    const program = programFor(call);
    return { jobs, folder: call.folder, program, dialect: DIALECTS[program], lingering };
  }

  async function adopt(call: KnownCall): Promise<RunningAgent | undefined> {
    const job = await jobs.adopt(call.folder);
    if (job) return watchCall(watched(call), job);
    const remains = await jobs.remains?.(call.folder);
    return remains && answerLeftBy(watched(call), remains);
  }

  // Nothing is awaited before the job starts, so an `end` that follows this call always finds it.
  async function start(call: AgentCall): Promise<RunningAgent> {
    const program = programFor(call);
    const { name, variable, path } = locateProgram(program, env, coordinatorFolder);
    if (!path) {
      const message = `Cannot run "${name}", the ${call.role}s' program. Install it, or set ${variable} to an executable file.`;
      throw new CampaignError('BACKEND_FAILED', message);
    }
    checkPromptSize(call.promptPath, program);
    const dialect = DIALECTS[program];
    const invocation = dialect.invoke(call, env);
    const job = await jobs.start({
      folder: call.folder,
      argv: [path, ...invocation.flags],
      cwd: call.cwd,
      env: { ...invocation.env, ...call.env },
      credentials: true,
      stdinPath: invocation.stdinPath,
      timeoutMs: call.timeoutMs,
      background: true,
      awaitsRoom: true,
      confinement: call.confinement && {
        ...call.confinement,
        readable: [...call.confinement.readable, ...invocation.files],
        login: program,
      },
    });
    return watchCall(watched(call), job);
  }

  return {
    adopt,
    start,
    end: (folder) => jobs.end(folder),
    async spentBy(call) {
      const job = await jobs.remains?.(call.folder);
      const { dialect, program } = watched(call);
      return job && { ...(await readCall(job, dialect, program)), startedAt: job.startedAt };
    },
  };
}

function checkPromptSize(path: string, program: ProgramName): void {
  const { size } = statSync(path);
  const limit = MOST_PROMPT_BYTES[program];
  if (size > limit)
    throw new CampaignError('BAD_INPUT', `The prompt has ${size} bytes, and ${program} takes ${limit}. Shorten it.`);
}
