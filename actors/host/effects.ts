import { type CallbackActorLogic, type EventObject, fromCallback, fromPromise, type PromiseActorLogic } from 'xstate';
import type { AlarmInput } from '../../machines/effects.ts';
import type { Clock } from '../ports/clock.ts';
import { abortable, defer } from './deferred.ts';

export interface EffectScope {
  /** Aborts when the actor is stopped. */
  signal: AbortSignal;
  /**
   * Call before paying for anything. A deadline that has passed is heard first. While the run is pausing it never
   * resolves, and `resume` starts the effect again.
   */
  mayLaunch(): Promise<void>;
  /** Waits for something other than this run's own work, so that a pausing run does not wait for it. */
  idle<Value>(waiting: Promise<Value>): Promise<Value>;
  /** Keeps alarms silent during a lookup, so that a restored effect is heard before a deadline that passed meanwhile. */
  beforeAlarms<Value>(lookup: Promise<Value>): Promise<Value>;
  /** Resolves at an absolute time. */
  sleepUntil(time: number): Promise<void>;
}

/**
 * Turns work into actors that start only once the snapshot that asks for them is on disk. Work runs again after a
 * restart, so it must be idempotent. Work that throws is left unfinished, and the run ends with that error.
 */
export interface Effects<Event> {
  task<Input, Output>(work: (input: Input, scope: EffectScope) => Promise<Output>): PromiseActorLogic<Output, Input>;
  reporter<Input, Report extends EventObject>(
    work: (input: Input, report: (event: Report) => void, scope: EffectScope) => Promise<void>,
  ): CallbackActorLogic<EventObject, Input>;
  clock: Clock;
  alarm: PromiseActorLogic<void, AlarmInput>;
  /** Stores an event with the next snapshot, then delivers it. What a machine emits is announced too. */
  announce(event: Event): void;
  /** Calls back with each event as it is announced, before it is stored. Returns the function that stops it. */
  listen(listener: (event: Event) => void): () => void;
  /** Resolves once everything up to now, the run's extras included, is on disk. */
  save(): Promise<void>;
  /** For work that comes before the actor tree starts. */
  scopeOf(signal: AbortSignal): EffectScope;
}

export interface EffectHost<Event> extends Pick<Effects<Event>, 'announce' | 'save' | 'clock'> {
  /** Resolves once the actor tree is on disk. */
  saved(): Promise<void>;
  isDraining(): boolean;
  onIdle(): void;
  onError(error: unknown): void;
}

export interface EffectRunner<Event> extends Effects<Event> {
  isBusy(): boolean;
  /** Resolves when no work is left that could still write. */
  finished(): Promise<unknown>;
}

const never = <Value>(): Promise<Value> => defer<Value>().promise;

export function createEffectRunner<Event>(host: EffectHost<Event>): EffectRunner<Event> {
  const running = new Set<Promise<unknown>>();
  const lookups = new Set<Promise<unknown>>();
  const listeners = new Set<(event: Event) => void>();
  const alarms = new Set<{ at: number; heard: Promise<unknown> }>();
  let busy = 0;

  function rest(): void {
    if (--busy === 0) host.onIdle();
  }

  const dueAlarm = () => [...alarms].find(({ at }) => at <= host.clock.now());

  function createScope(signal: AbortSignal): EffectScope {
    const idle: EffectScope['idle'] = (waiting) => {
      rest();
      return abortable(waiting, signal).finally(() => busy++);
    };
    return {
      signal,
      idle,
      async mayLaunch() {
        for (let due = dueAlarm(); due; due = dueAlarm()) {
          // One alarm may set another that is already due, which the save waits for.
          await abortable(due.heard.then(host.save), signal);
        }
        if (host.isDraining()) await idle(never());
        signal.throwIfAborted();
      },
      beforeAlarms: (lookup) => track(lookups, lookup),
      sleepUntil(time) {
        const woken = defer();
        const cancel = host.clock.at(time, woken.resolve);
        return idle(woken.promise).finally(cancel);
      },
    };
  }

  async function run<Output>(signal: AbortSignal, work: (scope: EffectScope) => Promise<Output>): Promise<Output> {
    busy++;
    try {
      await abortable(host.saved(), signal);
      signal.throwIfAborted();
      return await track(running, work(createScope(signal)));
    } catch (error) {
      if (!signal.aborted) host.onError(error);
      return never();
    } finally {
      rest();
    }
  }

  return {
    announce(event) {
      for (const listener of listeners) listener(event);
      host.announce(event);
    },
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    save: host.save,
    scopeOf: createScope,
    clock: host.clock,
    task: (work) => fromPromise(({ input, signal }) => run(signal, (scope) => work(input, scope))),
    reporter: (work) =>
      fromCallback(({ input, sendBack }) => {
        const stopped = new AbortController();
        void run(stopped.signal, (scope) => work(input, sendBack, scope));
        return () => stopped.abort();
      }),
    alarm: fromPromise(({ input: { at }, signal }) => {
      const rung = run(signal, async (scope) => {
        await (at === null ? scope.idle(never()) : scope.sleepUntil(at));
        await Promise.allSettled(lookups);
      });
      const forget = (): boolean => alarms.delete(alarm);
      const alarm = { at: at ?? Number.POSITIVE_INFINITY, heard: abortable(rung, signal).then(forget, forget) };
      alarms.add(alarm);
      return rung;
    }),
    isBusy: () => busy > 0,
    finished: () => Promise.allSettled(running),
  };
}

function track<Value>(pending: Set<Promise<unknown>>, promise: Promise<Value>): Promise<Value> {
  pending.add(promise);
  return promise.finally(() => pending.delete(promise));
}
