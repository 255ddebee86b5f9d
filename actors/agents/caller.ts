import { join } from 'node:path';
import type { EffectScope } from '../host/effects.ts';
import type { AgentCall, AgentResult, Agents, RunningAgent } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { Files } from '../ports/files.ts';
import { type Backend, type Backends, backendFailure, type UsageLimit } from './backends.ts';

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

/** Stored, so that a restart goes straight to the current attempt. */
interface Attempts {
  number: number;
  asked: number;
  tokens: number;
  complaint: string | null;
  limit: (UsageLimit & { since: number }) | null;
  waitedMs: number;
}

const FIRST_ATTEMPT: Attempts = { number: 1, asked: 1, tokens: 0, complaint: null, limit: null, waitedMs: 0 };

/** Without `backends`, nothing is probed or waited for: a usage limit is simply the result. */
export function createCaller({
  agents,
  files,
  clock,
  backends,
}: {
  agents: Agents;
  files: Files;
  clock: Clock;
  backends?: Backends;
}): Caller {
  const attemptsPath = (folder: string): string => join(folder, 'attempts.json');
  const readAttempts = (folder: string): Attempts =>
    JSON.parse(files.read(attemptsPath(folder)) ?? 'null') ?? FIRST_ATTEMPT;
  const attemptFolder = (folder: string, { number }: Attempts): string => join(folder, `call-${number}`);

  async function launch(request: Request, attempts: Attempts, scope: EffectScope): Promise<RunningAgent> {
    const { role, model } = request;
    if (attempts.limit) backends?.hold(request, attempts.limit);
    if (backends?.isHeld(request)) {
      request.onMove?.('held', clock.now());
      await backends.waitUntilFree(request, scope);
    }
    await scope.mayLaunch();
    const folder = attemptFolder(request.folder, attempts);
    const call = await request.prepare(attempts.complaint, folder);
    scope.signal.throwIfAborted();
    return agents.start({ ...call, role, model, folder });
  }

  /** Tells a dead or limited backend from one call that crashed. */
  async function troubleBehind(request: Request, result: AgentResult, scope: EffectScope): Promise<AgentResult | null> {
    if (!backends || result.status === 'timeout') return null;
    if (result.status === 'answered') backends.noteAnswer(request);
    const cause = result.status === 'failed' ? await backends.probe(request, scope) : result;
    return cause.status === 'answered' ? null : cause;
  }

  return {
    async call(request, scope) {
      let attempts = readAttempts(request.folder);
      const lookup = agents
        .adopt({ folder: attemptFolder(request.folder, attempts), role: request.role })
        .then((found) => {
          if (!found) request.onMove?.('launching', clock.now());
          return found;
        });
      let running = await scope.beforeAlarms(lookup);
      for (;;) {
        running ??= await launch(request, attempts, scope);
        request.onMove?.('running', running.startedAt);
        const waitedMs =
          attempts.waitedMs + Math.max(running.startedAt - (attempts.limit?.since ?? running.startedAt), 0);
        const result = await running.wait(scope.signal);
        const tokens = attempts.tokens + result.tokens;
        const trouble = await troubleBehind(request, result, scope);
        const complaint = trouble || attempts.asked >= request.asks ? null : await request.complain(result);
        if (!trouble && complaint === null) return { result: { ...result, tokens }, waitedMs };
        const limit =
          trouble?.status === 'limited'
            ? { message: trouble.message, resetsAt: trouble.resetsAt, since: result.finishedAt }
            : null;
        attempts = {
          number: attempts.number + 1,
          asked: attempts.asked + Number(!trouble),
          tokens,
          complaint: complaint ?? attempts.complaint,
          limit,
          waitedMs,
        };
        files.writeDurably(attemptsPath(request.folder), JSON.stringify(attempts));
        if (trouble && !limit) {
          request.onMove?.('launching', clock.now());
          throw backendFailure(request, trouble);
        }
        running = undefined;
      }
    },
    async cut(request, scope) {
      const attempts = readAttempts(request.folder);
      const folder = attemptFolder(request.folder, attempts);
      await agents.end(folder);
      const result = await (await agents.adopt({ folder, role: request.role }))?.wait(scope.signal);
      return result ? { ...result, tokens: attempts.tokens + result.tokens } : null;
    },
  };
}
