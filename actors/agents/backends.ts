import { CampaignError } from '../../machines/errors.ts';
import type { RoundEvent } from '../../machines/round/events.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import type { AgentResult } from '../ports/agents.ts';
import { askUser, type Limit, limitIn, OVERLOAD_PATIENCE_HOURS } from './limits.ts';
import { type Backend, createProbe, type Probe, type ProbeOptions } from './probes.ts';

const FIRST_PROBE_MS = 15_000;
const SLOWEST_PROBE_MS = 10 * 60_000;
// A wait of hours rides out a short outage, but must not hide a backend that has died.
const MOST_FAILED_PROBES = 6;
// A reset that is given as "in so many seconds" moves a little with every answer.
const SAME_RESET_MS = 60_000;
const HOUR_MS = 3_600_000;

export interface Backends {
  /** Proves that a backend answers, unless its latest probe has. Throws `BACKEND_FAILED` if it does not. */
  confirm(backend: Backend, scope: EffectScope): Promise<void>;
  probe: Probe;
  hold(backend: Backend, limit: Limit): void;
  /** A real call went through, so the next limit starts with short waits again. */
  noteAnswer(backend: Backend): void;
  /** When one last did, in this run. */
  answeredAt(backend: Backend): number;
  limitOn(backend: Backend): Limit | undefined;
  /** Whether any model is held. */
  isHeld(): boolean;
  /** Throws `UserNeeded` when waiting is of no use. */
  waitUntilFree(backend: Backend, scope: EffectScope): Promise<void>;
}

interface HeldBackend {
  limit: Limit;
  probeAt: number;
  failedProbes: number;
}

export function createBackends(options: ProbeOptions & { effects: Pick<Effects<RoundEvent>, 'announce'> }): Backends {
  const { effects, clock } = options;
  const probe = createProbe(options);
  const holds = new Map<string, HeldBackend>();
  const delays = new Map<string, number>();
  const answers = new Map<string, number>();
  // A probe can pass while every real call fails, so an overload outlasts its holds.
  const overloads = new Map<string, { since: number; until: number }>();
  const runStartedAt = clock.now();

  function noteOverload(model: string): void {
    const [known, now] = [overloads.get(model), clock.now()];
    const goesOn = known && (holds.get(model)?.limit.trouble === 'overloaded' || now - known.until < HOUR_MS);
    overloads.set(model, { since: goesOn ? known.since : now, until: now });
  }

  /** The user may have mended what an earlier run met, so only this run's own findings count. */
  function isHopeless(model: string, { trouble, seenAt }: Limit): boolean {
    if (trouble === 'unpaid') return seenAt > runStartedAt;
    const { since = 0, until = 0 } = overloads.get(model) ?? {};
    return trouble === 'overloaded' && until - since >= OVERLOAD_PATIENCE_HOURS * HOUR_MS;
  }

  // A reported reset can be days too late, so there are probes before it too, ever more rarely.
  function setHold(model: string, limit: Limit, failedProbes = 0): void {
    const { message, resetsAt, seenAt, trouble } = limit;
    if (trouble === 'overloaded') noteOverload(model);
    if (trouble === 'unpaid') return void holds.set(model, { limit, probeAt: 0, failedProbes });
    const before = holds.get(model)?.limit;
    const delay = delays.get(model) ?? FIRST_PROBE_MS;
    delays.set(model, Math.min(delay * 2, SLOWEST_PROBE_MS));
    // A limit that was met before a restart may be due for its probe at once.
    const from = before ? clock.now() : seenAt;
    const probeAt = resetsAt !== null && resetsAt > from ? Math.min(from + delay, resetsAt) : from + delay;
    holds.set(model, { limit, probeAt, failedProbes });
    if (!before || trouble !== before.trouble || Math.abs((resetsAt ?? 0) - (before.resetsAt ?? 0)) > SAME_RESET_MS)
      effects.announce({ type: 'backend.held', model, until: resetsAt, message, ...(trouble && { trouble }) });
  }

  function hold({ model }: Backend, limit: Limit): void {
    if (!holds.has(model)) setHold(model, limit);
  }

  async function waitUntilFree(backend: Backend, scope: EffectScope): Promise<void> {
    const { model } = backend;
    for (let held = holds.get(model); held; held = holds.get(model)) {
      if (isHopeless(model, held.limit)) throw askUser(model, held.limit);
      await scope.sleepUntil(held.probeAt);
      await scope.mayLaunch();
      if (holds.get(model) !== held) continue;
      const result = await probe(backend, held.limit.seenAt, scope.signal);
      if (holds.get(model) !== held) continue;
      const limit = limitIn(result);
      if (result.status === 'answered') {
        holds.delete(model);
        effects.announce({ type: 'backend.released', model });
      } else if (limit) {
        setHold(model, limit.trouble ? limit : { ...limit, resetsAt: limit.resetsAt ?? held.limit.resetsAt });
      } else if (held.limit.trouble === 'unpaid') {
        throw backendFailure(backend, result);
      } else {
        setHold(model, { ...held.limit, seenAt: result.finishedAt }, held.failedProbes + 1);
        if (held.failedProbes + 1 >= MOST_FAILED_PROBES) throw backendFailure(backend, result);
      }
    }
  }

  return {
    probe,
    hold,
    waitUntilFree,
    noteAnswer({ model }) {
      delays.delete(model);
      overloads.delete(model);
      answers.set(model, clock.now());
    },
    answeredAt: ({ model }) => answers.get(model) ?? 0,
    limitOn: ({ model }) => holds.get(model)?.limit,
    isHeld: () => holds.size > 0,
    async confirm(backend, scope) {
      await scope.mayLaunch();
      if (holds.has(backend.model)) return waitUntilFree(backend, scope);
      const result = await probe(backend, 0, scope.signal);
      if (result.status === 'answered') return;
      const limit = limitIn(result);
      if (!limit) throw backendFailure(backend, result);
      hold(backend, limit);
      await waitUntilFree(backend, scope);
    },
  };
}

export function backendFailure({ role, model }: Backend, result: AgentResult): CampaignError {
  const cause = 'message' in result ? result.message : 'no answer in time';
  const program =
    role === 'unit' ? "the units' program (CLAUDEX, or CODEX with --units codex)" : "the judges' program (CLAUDE)";
  return new CampaignError(
    'BACKEND_FAILED',
    `${model} does not answer through ${program}: ${cause}\nNothing is lost. Mend it ("campaign doctor" helps), then resume.`,
  );
}
