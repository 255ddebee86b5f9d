import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { abortable } from '../host/deferred.ts';
import type { AgentCall, AgentResult, Agents, RunningAgent } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { Files } from '../ports/files.ts';
import type { Confinement } from '../ports/jobs.ts';

const PROBE_TIMEOUT_MS = 120_000;

/** A usage limit holds one model. */
export type Backend = Pick<AgentCall, 'role' | 'model'>;

export type ProbeResult = AgentResult & { startedAt: number };

/** How a backend has answered a cheap call after `since`. A new call is made only if the latest one cannot tell. */
export type Probe = (backend: Backend, since: number, signal: AbortSignal) => Promise<ProbeResult>;

export interface ProbeOptions {
  agents: Agents;
  files: Files;
  clock: Clock;
  state: string;
  confine(folder: string): Confinement | undefined;
}

/** Probes are numbered by model, so that a restart finds the latest one. */
export function createProbe({ agents, files, clock, state, confine }: ProbeOptions): Probe {
  const turns = new Map<string, LimitFunction>();
  // What was broken before this run may have been mended since.
  const runStartedAt = clock.now();

  async function probe({ role, model }: Backend, since: number, signal: AbortSignal): Promise<ProbeResult> {
    const probes = join(state, 'probes', model);
    const count = files.list(probes).length;
    const latest = count > 0 ? await agents.adopt({ folder: join(probes, String(count)), role }) : undefined;
    const known = latest && (await resultOf(latest, signal));
    if (known && known.finishedAt > (known.status === 'answered' ? since : Math.max(since, runStartedAt))) return known;

    signal.throwIfAborted();
    const folder = join(probes, String(count + 1));
    const [cwd, promptPath] = [join(folder, 'empty'), join(folder, 'prompt.md')];
    files.makeFolder(cwd);
    files.write(promptPath, 'reply OK');
    const call = { folder, role, model, cwd, promptPath, env: {}, confinement: confine(cwd) };
    return resultOf(await agents.start({ ...call, effort: 'low', timeoutMs: PROBE_TIMEOUT_MS, probe: true }), signal);
  }

  return (backend, since, signal) => {
    const inTurn = turns.get(backend.model) ?? pLimit(1);
    turns.set(backend.model, inTurn);
    return abortable(inTurn(probe, backend, since, signal), signal);
  };
}

const resultOf = async (running: RunningAgent, signal: AbortSignal): Promise<ProbeResult> => ({
  ...(await running.wait(signal)),
  startedAt: running.startedAt,
});
