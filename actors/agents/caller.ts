import type { RoundEvent } from '../../machines/round/events.ts';
import { isStandard, type Models, type Occupant } from '../../machines/round/roster.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import type { RunningAgent } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { AgentOrder, AgentReturn, AgentWorker, Frozen } from '../ports/worker.ts';
import { paragraphs, section } from '../prompts/markdown.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { type Attempts, attemptKey, readAttempts, waitedBefore, writeAttempts } from './attempts.ts';
import { type Backends, backendFailure, createBackends } from './backends.ts';
import { limitIn } from './limits.ts';

// A probe that starts later than this after a failure says nothing about the backend at that time.
const VOUCHING_MS = 30_000;
// A request can draw a server error every time. That must not hold a round whose other calls go through.
const MOST_LONE_OVERLOADS = 6;
const GOING_ON = section(
  'You were interrupted',
  'An earlier call of yours on this task was cut off by the provider. What it had done is in your folder: read `git status` and `git diff`, and go on from there.',
);

/** One question to one model, however many attempts it takes. */
export interface Inquiry {
  key: string;
  order: Omit<AgentOrder, 'key' | 'prompt'>;
  /** `complaint` is what was wrong with the last answer. */
  prompt(complaint: string | null): string;
  /** How often it may be asked, when its answers are unusable. */
  asks: number;
  /** What is wrong with a result, if asking again could mend it. */
  complain(result: AgentReturn): Promise<string | null> | string | null;
  onMove?(state: 'launching' | 'held' | 'running', at: number): void;
}

export interface Reply {
  /** With the tokens of every attempt. */
  result: AgentReturn;
  waitedMs: number;
}

export interface Caller {
  /** Adopts the attempt that is under way, or starts it. */
  call(inquiry: Inquiry, scope: EffectScope): Promise<Reply>;
  /** Ends the attempt that is under way, and gives its result if it had finished. */
  cut(inquiry: Inquiry, scope: EffectScope): Promise<AgentReturn | null>;
  /** Freezes what an attempt that was cut had done. */
  salvage(inquiry: Inquiry): Promise<Frozen | undefined>;
}

interface CallerOptions {
  worker: AgentWorker;
  evidence: EvidenceFolder;
  clock: Clock;
  /** Without it, nothing is probed or waited for: a usage limit is simply the result. */
  backends?: Backends;
}

/** In the standard fleet, one program serves both. */
export const probedUnits = (models: Models): Occupant[] =>
  isStandard(models) ? [models.lead] : [models.lead, models.breadth];

/** A caller that waits out usage limits and overloads, and tells a dead backend from a call that crashed. */
export function reachModels(
  worker: AgentWorker,
  evidence: EvidenceFolder,
  effects: Pick<Effects<RoundEvent>, 'announce' | 'clock'>,
  models: Models,
) {
  const { clock } = effects;
  const backends = createBackends({ worker, evidence, clock, effects });
  return {
    backends,
    caller: createCaller({ worker, evidence, clock, backends }),
    async confirmUnits(scope: EffectScope): Promise<void> {
      for (const seat of probedUnits(models)) await backends.confirm({ role: 'unit', ...seat }, scope);
    },
  };
}

export function createCaller(options: CallerOptions): Caller {
  return {
    call: (inquiry, scope) => call(options, inquiry, scope),
    async cut({ key, order }, scope) {
      const attempts = readAttempts(options.evidence, key);
      const result = await (await options.worker.endAgent({ ...order, key: attemptKey(key, attempts) }))?.wait(
        scope.signal,
      );
      return result ? { ...result, tokens: attempts.tokens + result.tokens } : null;
    },
    salvage: async ({ key, order }) =>
      options.worker.salvage?.({ ...order, key: attemptKey(key, readAttempts(options.evidence, key)) }),
  };
}

async function call(
  { worker, evidence, clock, backends }: CallerOptions,
  inquiry: Inquiry,
  scope: EffectScope,
): Promise<Reply> {
  const { key, order } = inquiry;
  let attempts = readAttempts(evidence, key);
  let { running, reply } = await scope.beforeAlarms(catchUp());
  for (;;) {
    reply ??= await follow(running ?? (await launch()));
    if (reply) {
      const complaint = attempts.asked < inquiry.asks ? await inquiry.complain(reply.result) : null;
      if (complaint === null) return reply;
      startOver(reply, { complaint, asked: attempts.asked + 1 });
    }
    running = reply = undefined;
  }

  /** Learns what became of the attempt while nobody watched, before a deadline can count that time against it. */
  async function catchUp(): Promise<{ running?: RunningAgent<AgentReturn>; reply?: Reply }> {
    const found = await worker.findAgent({ ...order, key: attemptKey(key, attempts) });
    if (!found) reportPending();
    return found?.hasFinished ? { reply: await follow(found) } : { running: found };
  }

  function reportPending(): void {
    if (attempts.wait) backends?.hold(order, attempts.wait.limit);
    inquiry.onMove?.(attempts.wait ? 'held' : 'launching', attempts.wait?.since ?? clock.now());
  }

  async function launch(): Promise<RunningAgent<AgentReturn>> {
    const limit = backends?.limitOn(order);
    if (limit && !attempts.wait) {
      attempts = writeAttempts(evidence, key, { ...attempts, wait: { limit, since: clock.now() } });
      reportPending();
    }
    await backends?.waitUntilFree(order, scope);
    await scope.mayLaunch();
    // An earlier probe serves, unless it ran outside the sandbox.
    for (const since of [0, clock.now()]) {
      if (!backends || !worker.needsProbe?.(order)) break;
      await backends.probe(order, since, scope.signal);
      await scope.mayLaunch();
    }
    const { complaint, draft } = attempts;
    const prompt = draft ? paragraphs(inquiry.prompt(complaint), GOING_ON) : inquiry.prompt(complaint);
    const layout = order.layout && { ...order.layout, tree: draft ?? order.layout.tree };
    return worker.runAgent({ ...order, layout, prompt, key: attemptKey(key, attempts) }, scope.signal);
  }

  /** The attempt's reply, or nothing when it failed through no fault of the model and has to be made again. */
  async function follow(agent: RunningAgent<AgentReturn>): Promise<Reply | undefined> {
    const { startedAt } = agent;
    inquiry.onMove?.('running', startedAt);
    const result = await agent.wait(scope.signal);
    const ended = {
      result: { ...result, tokens: attempts.tokens + result.tokens },
      waitedMs: waitedBefore(attempts, startedAt),
    };
    if (result.status === 'answered') backends?.noteAnswer(order);
    if (!backends || result.status === 'answered' || result.status === 'timeout') return ended;

    const since = result.finishedAt;
    const own = limitIn(result);
    const { count, since: firstAt } = attempts.overloads ?? { count: 0, since: startedAt };
    const overloads = own?.trouble === 'overloaded' ? { count: count + 1, since: firstAt } : undefined;
    if (overloads && overloads.count >= MOST_LONE_OVERLOADS && backends.answeredAt(order) > firstAt) return ended;

    const probed = own ? undefined : await backends.probe(order, since, scope.signal);
    const limit = probed ? limitIn(probed) : own;
    const wasShutOut = (probed?.routedAt ?? 0) > startedAt;
    // Once only, since a unit may be ending its own job.
    const isExcused = result.status === 'failed' && (result.wasKilled === true || wasShutOut) && !attempts.wasKilled;
    if (probed?.status === 'answered' && !isExcused && probed.startedAt - since <= VOUCHING_MS) return ended;

    const wait = limit ? { limit, since } : null;
    const draft = (limit && draftOf(result.frozen)) ?? attempts.draft;
    startOver(ended, { wait, draft, overloads, wasKilled: attempts.wasKilled || isExcused });
    reportPending();
    if (probed && probed.status !== 'answered' && !wait) throw backendFailure(order, probed);
    return undefined;
  }

  function startOver({ result: { tokens }, waitedMs }: Reply, change: Partial<Attempts>): void {
    const next = { ...attempts, number: attempts.number + 1, tokens, waitedMs, wait: null, ...change };
    attempts = writeAttempts(evidence, key, next);
  }
}

export const draftOf = (frozen: Frozen | undefined): string | undefined =>
  frozen && 'candidate' in frozen.entry ? frozen.entry.candidate : frozen?.draft;
