import type { EffectScope } from '../host/effects.ts';
import type { AgentCall, AgentResult, Agents, RunningAgent } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { Files } from '../ports/files.ts';
import { type Attempts, attemptFolder, readAttempts, waitedBefore, writeAttempts } from './attempts.ts';
import { type Backends, backendFailure, limitOf } from './backends.ts';
import type { Backend } from './probes.ts';

// A probe that starts later than this after a failure says nothing about the backend at that time.
const VOUCHING_MS = 30_000;

/** One question to one model, however many attempts it takes. */
export interface Request extends Backend {
  folder: string;
  /** How often it may be asked, when its answers are unusable. */
  asks: number;
  /** Makes ready what one attempt needs. `complaint` is what was wrong with the last answer. */
  prepare(complaint: string | null, folder: string): Promise<Omit<AgentCall, keyof Backend | 'folder'>>;
  /** What is wrong with a result, if asking again could mend it. */
  complain(result: AgentResult): Promise<string | null> | string | null;
  onMove?(state: 'launching' | 'held' | 'running', at: number): void;
}

export interface Reply {
  /** With the tokens of every attempt. */
  result: AgentResult;
  waitedMs: number;
}

export interface Caller {
  /** Adopts the attempt that is under way, or starts it. */
  call(request: Request, scope: EffectScope): Promise<Reply>;
  /** Ends the attempt that is under way, and gives its result if it had finished. */
  cut(request: Pick<Request, 'folder' | 'role'>, scope: EffectScope): Promise<AgentResult | null>;
}

interface CallerOptions {
  agents: Agents;
  files: Files;
  clock: Clock;
  /** Without it, nothing is probed or waited for: a usage limit is simply the result. */
  backends?: Backends;
}

export function createCaller(options: CallerOptions): Caller {
  const { agents, files } = options;
  return {
    call: (request, scope) => call(options, request, scope),
    async cut({ folder, role }, scope) {
      const attempts = readAttempts(files, folder);
      await agents.end(attemptFolder(folder, attempts));
      const result = await (await agents.adopt({ folder: attemptFolder(folder, attempts), role }))?.wait(scope.signal);
      return result ? { ...result, tokens: attempts.tokens + result.tokens } : null;
    },
  };
}

async function call(
  { agents, files, clock, backends }: CallerOptions,
  request: Request,
  scope: EffectScope,
): Promise<Reply> {
  const { role, model, folder } = request;
  let attempts = readAttempts(files, folder);
  let { running, reply } = await scope.beforeAlarms(catchUp());
  for (;;) {
    reply ??= await follow(running ?? (await launch()));
    if (reply) {
      const complaint = attempts.asked < request.asks ? await request.complain(reply.result) : null;
      if (complaint === null) return reply;
      startOver(reply, { complaint, asked: attempts.asked + 1 });
    }
    running = reply = undefined;
  }

  /** Learns what became of the attempt while nobody watched, before a deadline can count that time against it. */
  async function catchUp(): Promise<{ running?: RunningAgent; reply?: Reply }> {
    const found = await agents.adopt({ folder: attemptFolder(folder, attempts), role });
    if (!found) reportPending();
    return found?.hasFinished ? { reply: await follow(found) } : { running: found };
  }

  function reportPending(): void {
    if (attempts.wait) backends?.hold(request, attempts.wait.limit);
    request.onMove?.(attempts.wait ? 'held' : 'launching', attempts.wait?.since ?? clock.now());
  }

  async function launch(): Promise<RunningAgent> {
    const limit = backends?.limitOn(request);
    if (limit && !attempts.wait) {
      attempts = writeAttempts(files, folder, { ...attempts, wait: { limit, since: clock.now() } });
      reportPending();
    }
    await backends?.waitUntilFree(request, scope);
    await scope.mayLaunch();
    const prepared = await request.prepare(attempts.complaint, attemptFolder(folder, attempts));
    scope.signal.throwIfAborted();
    return agents.start({ ...prepared, role, model, folder: attemptFolder(folder, attempts) });
  }

  /** The attempt's reply, or nothing when it failed through no fault of the model and has to be made again. */
  async function follow(agent: RunningAgent): Promise<Reply | undefined> {
    const { startedAt } = agent;
    request.onMove?.('running', startedAt);
    const result = await agent.wait(scope.signal);
    const ended = {
      result: { ...result, tokens: attempts.tokens + result.tokens },
      waitedMs: waitedBefore(attempts, startedAt),
    };
    if (result.status === 'answered') backends?.noteAnswer(request);
    if (!backends || result.status === 'answered' || result.status === 'timeout') return ended;

    const since = result.finishedAt;
    const cause = result.status === 'failed' ? await backends.probe(request, since, scope.signal) : result;
    // Once only, since a unit may be ending its own job.
    const isExcused = result.status === 'failed' && result.wasKilled === true && !attempts.wasKilled;
    if (cause.status === 'answered' && !isExcused && cause.startedAt - since <= VOUCHING_MS) return ended;

    const wait = cause.status === 'limited' ? { limit: limitOf(cause), since } : null;
    startOver(ended, { wait, wasKilled: attempts.wasKilled || isExcused });
    reportPending();
    if (cause.status === 'answered' || wait) return undefined;
    throw backendFailure(request, cause);
  }

  function startOver({ result: { tokens }, waitedMs }: Reply, change: Partial<Attempts>): void {
    const next = { ...attempts, number: attempts.number + 1, tokens, waitedMs, wait: null, ...change };
    attempts = writeAttempts(files, folder, next);
  }
}
