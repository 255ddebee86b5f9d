import { CampaignError } from '../../machines/errors.ts';
import type { RoundEvent } from '../../machines/round/events.ts';
import { backendName, programName } from '../../machines/round/seating.ts';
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

/** A usage limit holds one model of one program, whichever seats it has. */
const holdKey = ({ model, program }: Backend): string => JSON.stringify([model, program]);

const shown = ({ model, program }: Backend) => ({ model, ...(program && { program: programName(program) }) });

export function createBackends(options: ProbeOptions & { effects: Pick<Effects<RoundEvent>, 'announce'> }): Backends {
  const { effects, clock } = options;
  const probe = createProbe(options);
  const holds = new Map<string, HeldBackend>();
  const delays = new Map<string, number>();
  const answers = new Map<string, number>();
  // A probe can pass while every real call fails, so an overload outlasts its holds.
  const overloads = new Map<string, { since: number; until: number }>();
  const runStartedAt = clock.now();

  function noteOverload(key: string): void {
    const [known, now] = [overloads.get(key), clock.now()];
    const goesOn = known && (holds.get(key)?.limit.trouble === 'overloaded' || now - known.until < HOUR_MS);
    overloads.set(key, { since: goesOn ? known.since : now, until: now });
  }

  /** The user may have mended what an earlier run met, so only this run's own findings count. */
  function isHopeless(key: string, { trouble, seenAt }: Limit): boolean {
    if (trouble === 'unpaid') return seenAt > runStartedAt;
    const { since = 0, until = 0 } = overloads.get(key) ?? {};
    return trouble === 'overloaded' && until - since >= OVERLOAD_PATIENCE_HOURS * HOUR_MS;
  }

  // A reported reset can be days too late, so there are probes before it too, ever more rarely.
  function setHold(backend: Backend, limit: Limit, failedProbes = 0): void {
    const key = holdKey(backend);
    const { message, resetsAt, seenAt, trouble } = limit;
    if (trouble === 'overloaded') noteOverload(key);
    if (trouble === 'unpaid') return void holds.set(key, { limit, probeAt: 0, failedProbes });
    const before = holds.get(key)?.limit;
    const delay = delays.get(key) ?? FIRST_PROBE_MS;
    delays.set(key, Math.min(delay * 2, SLOWEST_PROBE_MS));
    // A limit that was met before a restart may be due for its probe at once.
    const from = before ? clock.now() : seenAt;
    const probeAt = resetsAt !== null && resetsAt > from ? Math.min(from + delay, resetsAt) : from + delay;
    holds.set(key, { limit, probeAt, failedProbes });
    if (!before || trouble !== before.trouble || Math.abs((resetsAt ?? 0) - (before.resetsAt ?? 0)) > SAME_RESET_MS)
      effects.announce({
        type: 'backend.held',
        ...shown(backend),
        until: resetsAt,
        message,
        ...(trouble && { trouble }),
      });
  }

  function hold(backend: Backend, limit: Limit): void {
    if (!holds.has(holdKey(backend))) setHold(backend, limit);
  }

  async function waitUntilFree(backend: Backend, scope: EffectScope): Promise<void> {
    const key = holdKey(backend);
    for (let held = holds.get(key); held; held = holds.get(key)) {
      if (isHopeless(key, held.limit)) throw askUser(backendName(shown(backend)), held.limit);
      await scope.sleepUntil(held.probeAt);
      await scope.mayLaunch();
      if (holds.get(key) !== held) continue;
      const result = await probe(backend, held.limit.seenAt, scope.signal);
      if (holds.get(key) !== held) continue;
      const limit = limitIn(result);
      if (result.status === 'answered') {
        holds.delete(key);
        effects.announce({ type: 'backend.released', ...shown(backend) });
      } else if (limit) {
        setHold(backend, limit.trouble ? limit : { ...limit, resetsAt: limit.resetsAt ?? held.limit.resetsAt });
      } else if (held.limit.trouble === 'unpaid') {
        throw backendFailure(backend, result);
      } else {
        setHold(backend, { ...held.limit, seenAt: result.finishedAt }, held.failedProbes + 1);
        if (held.failedProbes + 1 >= MOST_FAILED_PROBES) throw backendFailure(backend, result);
      }
    }
  }

  return {
    probe,
    hold,
    waitUntilFree,
    noteAnswer(backend) {
      const key = holdKey(backend);
      delays.delete(key);
      overloads.delete(key);
      answers.set(key, clock.now());
    },
    answeredAt: (backend) => answers.get(holdKey(backend)) ?? 0,
    limitOn: (backend) => holds.get(holdKey(backend))?.limit,
    isHeld: () => holds.size > 0,
    async confirm(backend, scope) {
      await scope.mayLaunch();
      if (holds.has(holdKey(backend))) return waitUntilFree(backend, scope);
      const result = await probe(backend, 0, scope.signal);
      if (result.status === 'answered') return;
      const limit = limitIn(result);
      if (!limit) throw backendFailure(backend, result);
      hold(backend, limit);
      await waitUntilFree(backend, scope);
    },
  };
}

export function backendFailure({ role, model, program: seated }: Backend, result: AgentResult): CampaignError {
  const cause = 'message' in result ? result.message : 'no answer in time';
  const standard =
    role === 'unit' ? "the units' program (CLAUDEX, or CODEX with --units codex)" : "the judges' program (CLAUDE)";
  const program = seated ? `${programName(seated)}, the ${role}s' program` : standard;
  return new CampaignError(
    'BACKEND_FAILED',
    `${model} does not answer through ${program}: ${cause}\nNothing is lost. Mend it ("campaign doctor" helps), then resume.`,
  );
}
