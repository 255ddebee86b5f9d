import type { AnyActorRef, AnyEventObject, AnyStateMachine, InspectionEvent, SnapshotFrom } from 'xstate';
import { type CampaignError, toCampaignError, withDiskNamed } from '../../machines/errors.ts';
import type { Timed } from '../../machines/time.ts';
import { upgrading } from '../migrations/saved-state.ts';
import type { Clock } from '../ports/clock.ts';
import type { Files } from '../ports/files.ts';
import type { Jobs } from '../ports/jobs.ts';
import type { OwnedState, Store } from '../ports/store.ts';
import type { Effects } from './effects.ts';
import { createEventStream } from './event-stream.ts';
import { type ActorTree, createHost, type Halt } from './host.ts';

/** A running campaign, round, arm or optimizer. Starting it again on the same folder resumes it. */
export interface Run<Event, Result> {
  /** Every event of this run, for any number of readers. It ends when the run does, and never throws. */
  events: AsyncIterable<Timed<Event>>;
  /** Rejects with a `CampaignError` when the run is refused or its infrastructure fails. */
  result: Promise<Result>;
  /** Lets running agents finish, starts no new ones, then ends the run. */
  pause(): Promise<Result>;
  /** Ends every job now, and keeps what has finished. */
  stop(): Promise<Result>;
  /** Ends the run and leaves its jobs running, for the next start to adopt. */
  detach(): Promise<Result>;
}

export interface RunOptions {
  /** Aborting it is the same as `stop`. */
  signal?: AbortSignal;
  /** Receives XState's inspection events for the whole actor tree. */
  inspect?: (event: InspectionEvent) => void;
}

/** What every run of a fleet stands on. */
export interface RunPorts {
  clock: Clock;
  store: Store;
  jobs: Jobs;
  files: Files;
}

export interface Preparation<Event> {
  effects: Effects<Event>;
  /** Takes the state folder for the length of the run. Jobs under it end with the run, and it loads in current form. */
  own(folder: string): OwnedState;
  /** Stores and delivers an event once the tree has halted. */
  record(event: Event): void;
  pause(need?: string): void;
  send(event: AnyEventObject): void;
  /** Aborts when the run is stopped or detached. */
  signal: AbortSignal;
  /** Delivers an event at once, and stores nothing. */
  tell(event: Event): void;
}

export interface Blueprint<Machine extends AnyStateMachine, Result> extends ActorTree<Machine> {
  /** The signal aborts when the run is stopped or detached. `need` is why it paused by itself. */
  conclude(halt: Halt, snapshot: SnapshotFrom<Machine>, signal: AbortSignal, need?: string): Result | Promise<Result>;
}

export interface RunDefinition<Machine extends AnyStateMachine, Event, Result> extends RunOptions {
  ports: { clock: Clock; store: Store; jobs: Pick<Jobs, 'endAll'> };
  /** The actor whose system the tree joins. */
  parent?: AnyActorRef;
  prepare(preparation: Preparation<Event>): Promise<Blueprint<Machine, Result>>;
  /** The last event of the run. */
  lastEvent?(ending: { result: Result } | { error: CampaignError }): Event;
}

export const endedBy = ({ isRefusal, message, code }: CampaignError) =>
  ({ type: 'campaign.ended', status: isRefusal ? 'refused' : 'failed', message, code }) as const;

/** Starts or resumes a durable actor tree, and cleans up after it however it ends. */
export function startRun<Machine extends AnyStateMachine, Event extends object, Result>(
  definition: RunDefinition<Machine, Event, Result>,
): Run<Event, Result> & { send(event: AnyEventObject): void } {
  const { ports, signal, inspect, parent } = definition;
  const stream = createEventStream<Timed<Event>>();
  const host = createHost<Event>({ clock: ports.clock, inspect, parent, deliver: stream.push });
  const interrupted = new AbortController();
  const interrupt = (halt: 'stopped' | 'detached'): void => {
    interrupted.abort(halt);
    host.interrupt(halt);
  };
  const stop = (): void => interrupt('stopped');
  let opened: string | undefined;
  let owned: { folder: string; state: OwnedState } | undefined;

  function own(folder: string): OwnedState {
    opened = folder;
    owned = { folder, state: upgrading(ports.store.open(folder), folder) };
    return owned.state;
  }

  async function runToTheEnd(): Promise<Result> {
    const { effects, pause, send } = host;
    const tell = (event: Event): void => stream.push([{ ...event, time: ports.clock.now() }]);
    const blueprint = await definition.prepare({ effects, own, record, pause, send, tell, signal: interrupted.signal });
    if (!owned) throw new Error('A run must own a state folder.');
    const { folder, state } = owned;
    const { halt, snapshot, need } = await host.run(blueprint, state, folder).catch(async (error: CampaignError) => {
      // Jobs of a snapshot that was refused belong to the release that can read it. Agents can outlast a full disk.
      const outlasts = error.code === 'STORAGE_FAILED' && interrupted.signal.reason !== 'stopped';
      if (error.code !== 'BAD_STATE' && !outlasts) await ports.jobs.endAll(folder);
      throw error;
    });
    if (halt !== 'detached') await ports.jobs.endAll(folder);
    return blueprint.conclude(halt, snapshot, interrupted.signal, need);
  }

  function record(untimed: Event): void {
    const event = { ...untimed, time: ports.clock.now() };
    try {
      host.recordLast(event);
    } catch {
      // The snapshot already holds all that the run did, so a full disk must not hide how it ended.
    }
    stream.push([event]);
  }

  function finish(ending: { result: Result } | { error: CampaignError }): void {
    if (definition.lastEvent) record(definition.lastEvent(ending));
    signal?.removeEventListener('abort', stop);
    stream.close();
    owned?.state.close();
  }

  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop, { once: true });
  const result = runToTheEnd().then(
    (value) => {
      finish({ result: value });
      return value;
    },
    (cause: unknown) => {
      const error = withDiskNamed(toCampaignError(cause), opened);
      finish({ error });
      throw error;
    },
  );
  // A caller that only reads events must not be killed by an unhandled rejection.
  result.catch(() => {});

  const after = (action: () => void) => (): Promise<Result> => {
    action();
    return result;
  };
  return {
    events: stream,
    result,
    send: host.send,
    pause: after(host.pause),
    stop: after(stop),
    detach: after(() => interrupt('detached')),
  };
}
