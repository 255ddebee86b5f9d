import { join } from 'node:path';
import { nanoid } from 'nanoid';
import { CampaignError } from '../../machines/errors.ts';
import type { RoundEvent } from '../../machines/events.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import type { AgentCall, AgentResult, Agents } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { Files } from '../ports/files.ts';
import type { Confinement } from '../ports/jobs.ts';

const PROBE_TIMEOUT_MS = 120_000;
const FIRST_PROBE_MS = 15_000;
const SLOWEST_PROBE_MS = 10 * 60_000;

/** A usage limit holds one model. */
export type Backend = Pick<AgentCall, 'role' | 'model'>;

export interface UsageLimit {
  message: string;
  resetsAt: number | null;
}

export interface Backends {
  /** Proves once per state folder that a backend answers. Throws `BACKEND_FAILED` if it does not. */
  confirm(backend: Backend, scope: EffectScope): Promise<void>;
  /** A cheap call, shared by all who ask at the same time. */
  probe(backend: Backend, scope: EffectScope): Promise<AgentResult>;
  hold(backend: Backend, limit: UsageLimit): void;
  /** A real call went through, so the next limit starts with short waits again. */
  noteAnswer(backend: Backend): void;
  isHeld(backend?: Backend): boolean;
  waitUntilFree(backend: Backend, scope: EffectScope): Promise<void>;
}

export interface BackendOptions {
  agents: Agents;
  files: Files;
  clock: Clock;
  effects: Pick<Effects<RoundEvent>, 'announce'>;
  state: string;
  confine(folder: string): Confinement | undefined;
}

export function createBackends({ agents, files, clock, effects, state, confine }: BackendOptions): Backends {
  const holds = new Map<string, { resetsAt: number | null; probeAt: number }>();
  const delays = new Map<string, number>();
  const probes = new Map<string, { result: Promise<AgentResult>; signal: AbortSignal }>();

  async function runProbe(backend: Backend, name: string, signal: AbortSignal): Promise<AgentResult> {
    const folder = join(state, 'probes', name);
    const [cwd, promptPath] = [join(folder, 'empty'), join(folder, 'prompt.md')];
    let running = await agents.adopt({ folder, role: backend.role });
    if (!running) {
      files.makeFolder(cwd);
      files.write(promptPath, 'reply OK');
      const call = {
        folder,
        cwd,
        promptPath,
        env: {},
        timeoutMs: PROBE_TIMEOUT_MS,
        probe: true,
        confinement: confine(cwd),
      };
      running = await agents.start({ role: backend.role, model: backend.model, effort: 'low', ...call });
    }
    const result = await running.wait(signal);
    if (result.status !== 'answered') files.move(folder, join(state, 'probes', `failed-${nanoid(8)}`));
    return result;
  }

  async function probe(backend: Backend, scope: EffectScope, name = nanoid(8)): Promise<AgentResult> {
    const { signal } = scope;
    const shared = probes.get(backend.model) ?? {
      signal,
      result: runProbe(backend, name, signal).finally(() => probes.delete(backend.model)),
    };
    probes.set(backend.model, shared);
    // The unit that began the probe may be culled while others still wait for it.
    return shared.result.catch((error) =>
      shared.signal.aborted && !signal.aborted ? probe(backend, scope, name) : Promise.reject(error),
    );
  }

  // A reported reset can be days too late, so there are probes before it too, ever more rarely.
  function nextProbeAt(model: string, resetsAt: number | null): number {
    const delay = delays.get(model) ?? FIRST_PROBE_MS;
    delays.set(model, Math.min(delay * 2, SLOWEST_PROBE_MS));
    return Math.min(
      clock.now() + delay,
      resetsAt !== null && resetsAt > clock.now() ? resetsAt : Number.POSITIVE_INFINITY,
    );
  }

  function hold({ model }: Backend, { message, resetsAt }: UsageLimit): void {
    if (holds.has(model)) return;
    holds.set(model, { resetsAt, probeAt: nextProbeAt(model, resetsAt) });
    effects.announce({ type: 'backend.held', model, until: resetsAt, message });
  }

  async function waitUntilFree(backend: Backend, scope: EffectScope): Promise<void> {
    const { model } = backend;
    for (let held = holds.get(model); held; held = holds.get(model)) {
      await scope.sleepUntil(held.probeAt);
      await scope.mayLaunch();
      if (holds.get(model) !== held) continue;
      const result = await probe(backend, scope);
      if (holds.get(model) !== held) continue;
      if (result.status === 'answered') {
        holds.delete(model);
        effects.announce({ type: 'backend.released', model });
      } else {
        const resetsAt = (result.status === 'limited' ? result.resetsAt : null) ?? held.resetsAt;
        holds.set(model, { resetsAt, probeAt: nextProbeAt(model, resetsAt) });
      }
    }
  }

  return {
    probe,
    hold,
    waitUntilFree,
    noteAnswer: ({ model }) => void delays.delete(model),
    isHeld: (backend) => (backend ? holds.has(backend.model) : holds.size > 0),
    async confirm(backend, scope) {
      await scope.mayLaunch();
      const result = await probe(backend, scope, `first-${backend.role}`);
      if (result.status === 'answered') return;
      if (result.status !== 'limited') throw backendFailure(backend, result);
      hold(backend, result);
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
