import { statSync } from 'node:fs';
import type { AgentCall, Agents, RunningAgent } from '../../actors/ports/agents.ts';
import type { Jobs, RunningJob } from '../../actors/ports/jobs.ts';
import type { UnitsProgram } from '../../machines/commander/choices.ts';
import { CampaignError } from '../../machines/errors.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { locateProgram, MOST_PROMPT_BYTES, type ProgramName } from './programs.ts';
import { readCall } from './read-call.ts';

export interface ProgramAgentsOptions {
  jobs: Jobs;
  units: UnitsProgram;
  /** Where `CLAUDE`, `CLAUDEX`, `CODEX` and `PATH` are read. The programs inherit the environment of `jobs`. */
  env: NodeJS.ProcessEnv;
}

const DIALECTS = { claude, claudex: claude, codex };

/** Agents as jobs of the `claude`, `claudex` and `codex` programs. One never stands in for another. */
export function createProgramAgents({ jobs, units, env }: ProgramAgentsOptions): Agents {
  const coordinatorFolder = process.cwd();
  const programFor = (role: AgentCall['role']): ProgramName => (role === 'judge' ? 'claude' : units);

  async function adopt({ folder, role }: Pick<AgentCall, 'folder' | 'role'>): Promise<RunningAgent | undefined> {
    const job = await jobs.adopt(folder);
    return job && watchOver(job, programFor(role));
  }

  // Nothing is awaited before the job starts, so an `end` that follows this call always finds it.
  async function start(call: AgentCall): Promise<RunningAgent> {
    const program = programFor(call.role);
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
      confinement: call.confinement && {
        ...call.confinement,
        readable: [...call.confinement.readable, ...invocation.files],
        login: program,
      },
    });
    return watchOver(job, program);
  }

  return {
    adopt,
    start,
    end: (folder) => jobs.end(folder),
  };
}

const watchOver = (job: RunningJob, program: ProgramName): RunningAgent => ({
  startedAt: job.startedAt,
  hasFinished: job.hasFinished,
  wait: async (signal) => readCall(await job.wait(signal), DIALECTS[program], program),
});

function checkPromptSize(path: string, program: ProgramName): void {
  const { size } = statSync(path);
  const limit = MOST_PROMPT_BYTES[program];
  if (size > limit)
    throw new CampaignError('BAD_INPUT', `The prompt has ${size} bytes, and ${program} takes ${limit}. Shorten it.`);
}
