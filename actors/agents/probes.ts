import pLimit, { type LimitFunction } from 'p-limit';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { abortable } from '../host/deferred.ts';
import type { AgentCall, RunningAgent } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import type { AgentReturn, AgentWorker } from '../ports/worker.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { digest, shortHash } from '../records/hash.ts';

const PROMPT = 'reply OK';
export const PROBE_TIMEOUT_MS = 120_000;

export type Backend = Pick<AgentCall, 'role' | 'program' | 'model' | 'effort'>;

/** A seated backend, as a file's name. One program may reach each model, and in each role, at another address. */
export const seatKey = ({ role, program, model, effort }: Backend): string | undefined =>
  program && `${role}-${shortHash(digest([program, model, effort]))}`;

const probeName = (backend: Backend): string => seatKey(backend) ?? backend.model;

export type ProbeResult = AgentReturn & { startedAt: number };

/** How a backend has answered a cheap call after `since`. A new call is made only if the latest one cannot tell. */
export type Probe = (backend: Backend, since: number, signal: AbortSignal) => Promise<ProbeResult>;

export interface ProbeOptions {
  worker: AgentWorker;
  evidence: EvidenceFolder;
  clock: Clock;
}

/** Probes are numbered by backend, so that a restart finds the latest one. */
export function createProbe({ worker, evidence, clock }: ProbeOptions): Probe {
  const turns = new Map<string, LimitFunction>();
  // What was broken before this run may have been mended since.
  const runStartedAt = clock.now();

  async function probe(backend: Backend, since: number, signal: AbortSignal): Promise<ProbeResult> {
    const { role, program, model, effort } = backend;
    const name = probeName(backend);
    const count = evidence.list(STATE_FOLDER.probes.key(name)).length;
    // A seated model may know no low effort, or none at all.
    const reach = program ? { program, effort } : { effort: 'low' };
    const call = { role, model, ...reach, env: {}, layout: null, timeoutMs: PROBE_TIMEOUT_MS, probe: true };
    const orderOf = (number: number) => ({ ...call, key: STATE_FOLDER.probes.key(name, String(number)) });
    const latest = count > 0 ? await worker.findAgent(orderOf(count)) : undefined;
    const known = latest && (await resultOf(latest, signal));
    if (known && known.finishedAt > (known.status === 'answered' ? since : Math.max(since, runStartedAt))) return known;

    signal.throwIfAborted();
    const order = orderOf(count + 1);
    evidence.write(`${order.key}/prompt.md`, PROMPT);
    return resultOf(await worker.runAgent({ ...order, prompt: PROMPT }, signal), signal);
  }

  return (backend, since, signal) => {
    const inTurn = turns.get(probeName(backend)) ?? pLimit(1);
    turns.set(probeName(backend), inTurn);
    return abortable(inTurn(probe, backend, since, signal), signal);
  };
}

const resultOf = async (running: RunningAgent<AgentReturn>, signal: AbortSignal): Promise<ProbeResult> => ({
  ...(await running.wait(signal)),
  startedAt: running.startedAt,
});
