import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentCall, Agents, RunningAgent } from '../../actors/ports/agents.ts';
import type { Jobs } from '../../actors/ports/jobs.ts';
import type { UnitsProgram } from '../../machines/commander/choices.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { SeatProgram } from '../../machines/round/programs.ts';
import { programName } from '../../machines/round/seating.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { asObject, parseJson } from '../text/json.ts';
import { answerLeftBy, LINGERING, type WatchedCall, watchCall } from './call-watch.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { commandDialect } from './command.ts';
import type { Dialect, Request } from './dialect.ts';
import { locateProgram, MOST_PROMPT_BYTES } from './programs.ts';

export interface ProgramAgentsOptions {
  jobs: Jobs;
  units: UnitsProgram;
  /** Where `CLAUDE`, `CLAUDEX`, `CODEX` and `PATH` are read. The programs inherit the environment of `jobs`. */
  env: NodeJS.ProcessEnv;
  lingering?: typeof LINGERING;
}

type KnownCall = Parameters<Agents['adopt']>[0];

const DIALECTS = { claude, claudex: claude, codex };

const dialectOf = (program: SeatProgram): Dialect =>
  typeof program === 'object' ? commandDialect(program) : DIALECTS[program];

const requestPath = (folder: string): string => join(folder, 'request.json');

/** Agents as jobs of `claude`, `claudex`, `codex` or a command of the user's. One never stands in for another. */
export function createProgramAgents({ jobs, units, env, lingering = LINGERING }: ProgramAgentsOptions): Agents {
  const coordinatorFolder = process.cwd();
  const programFor = ({ role, program }: KnownCall): SeatProgram => program ?? (role === 'judge' ? 'claude' : units);

  function watched(call: KnownCall): WatchedCall {
    const program = programFor(call);
    const request: Request = asObject(parseJson(diskFiles.read(requestPath(call.folder)) ?? ''));
    return {
      jobs,
      folder: call.folder,
      program: programName(program),
      dialect: dialectOf(program),
      request,
      lingering,
    };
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
      const fix = variable ? `set ${variable} to an executable file` : 'make it executable';
      throw new CampaignError(
        'BACKEND_FAILED',
        `Cannot run "${name}", the ${call.role}s' program. Install it, or ${fix}.`,
      );
    }
    checkPromptSize(call.promptPath, program);
    const invocation = dialectOf(program).invoke(call, env);
    diskFiles.write(requestPath(call.folder), JSON.stringify({ model: call.model, schema: call.schema }));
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
        login: typeof program === 'object' ? invocation.login : program,
        sealsFolder: call.role === 'judge',
      },
    });
    return watchCall(watched(call), job);
  }

  return {
    adopt,
    start,
    end: (folder) => jobs.end(folder),
  };
}

function checkPromptSize(path: string, program: SeatProgram): void {
  if (typeof program === 'object') return;
  const { size } = statSync(path);
  const limit = MOST_PROMPT_BYTES[program];
  if (size > limit)
    throw new CampaignError('BAD_INPUT', `The prompt has ${size} bytes, and ${program} takes ${limit}. Shorten it.`);
}
