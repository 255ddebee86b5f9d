import type { AnyActor, AnyActorRef, AnyEventObject, AnyStateMachine, InspectionEvent, SnapshotFrom } from 'xstate';
import { type CampaignError, toCampaignError } from '../../machines/errors.ts';
import type { Timed } from '../../machines/time.ts';
import type { Clock } from '../ports/clock.ts';
import type { OwnedState } from '../ports/store.ts';
import { type Deferred, defer } from './deferred.ts';
import { createEffectRunner, type Effects } from './effects.ts';
import { restoreFault } from './restore.ts';
import { createRoot } from './root-actor.ts';
import { UserNeeded } from './user-needed.ts';

/** `settled` means that the machine is done, or waits for the user. */
export type Halt = 'settled' | 'paused' | 'stopped' | 'detached';

export interface ActorTree<Machine extends AnyStateMachine> {
  machine: Machine;
  /** A persisted snapshot to restore. Without one, the machine starts from `input`. */
  snapshot?: unknown;
  input?: unknown;
  /** Sent as soon as the machine has started. */
  events?: AnyEventObject[];
  /** Whether a machine that is not done has nothing left to do without the user. */
  isWaiting?(snapshot: SnapshotFrom<Machine>): boolean;
  extras?(): unknown;
}

export interface HostOptions<Event> {
  clock: Clock;
  inspect?: (event: InspectionEvent) => void;
  parent?: AnyActorRef;
  deliver(events: Timed<Event>[]): void;
}

export interface Host<Event> {
  effects: Effects<Event>;
  /** Runs the tree until it halts, and returns its last snapshot. Throws what an effect threw, unless that is a `need` of the user. */
  run<Machine extends AnyStateMachine>(
    tree: ActorTree<Machine>,
    state: OwnedState,
    folder: string,
  ): Promise<{ halt: Halt; snapshot: SnapshotFrom<Machine>; need?: string }>;
  /** Stores one more event beside the last good snapshot, if there is one. */
  recordLast(event: Timed<Event>): void;
  send(event: AnyEventObject): void;
  /** Lets running work finish, and starts nothing that costs. `need` is what the user has to do. */
  pause(need?: string): void;
  interrupt(halt: 'stopped' | 'detached'): void;
}

/** Keeps one actor tree on disk: every change is saved before any effect that follows from it starts. */
export function createHost<Event extends object>(options: HostOptions<Event>): Host<Event> {
  const halted = defer<Halt>();
  const early: AnyEventObject[] = [];
  let actor: { send(event: AnyEventObject): void; stop(): void } | undefined;
  let store: ((events: Timed<Event>[]) => void) | undefined;
  let isSettled = (): boolean => false;
  let unsaved: Timed<Event>[] = [];
  let nextSave: Deferred<void> | undefined;
  let failure: CampaignError | undefined;
  let need: string | undefined;
  let isDraining = false;
  let isHalted = false;

  const effects = createEffectRunner<Event>({
    clock: options.clock,
    announce(event) {
      unsaved.push({ ...event, time: options.clock.now() });
      void scheduleSave();
    },
    save: scheduleSave,
    // An effect starts inside the transition that asks for it, before that transition has marked the tree as changed.
    saved: () => Promise.resolve().then(() => nextSave?.promise),
    isDraining: () => isDraining,
    onIdle: () => isDraining && scheduleSave(),
    onError(error) {
      // To wait for the running work would be to score it on a full disk.
      if (toCampaignError(error).code === 'STORAGE_FAILED') return crash(error);
      if (error instanceof UserNeeded) return pause(error.message);
      failure ??= toCampaignError(error);
      pause();
    },
  });

  // Never inside a transition: a child could be saved as done before its parent has heard.
  function scheduleSave(): Promise<void> {
    if (!nextSave) setImmediate(flush);
    nextSave ??= defer();
    return nextSave.promise;
  }

  function flush(): void {
    const save = nextSave;
    nextSave = undefined;
    if (isHalted || !store || !saveNow()) return;
    if (isSettled()) halt('settled');
    else if (isDraining && !effects.isBusy()) halt('paused');
    else save?.resolve();
  }

  function saveNow(): boolean {
    try {
      store?.(unsaved);
    } catch (error) {
      crash(error);
      return false;
    }
    options.deliver(unsaved);
    unsaved = [];
    return true;
  }

  /** The tree in memory is not to be trusted, so the last good snapshot stays as it is. */
  function crash(error: unknown): void {
    failure = toCampaignError(error);
    store = undefined;
    halt('stopped');
  }

  function halt(reason: Halt): void {
    if (isHalted) return;
    isHalted = true;
    halted.resolve(reason);
    actor?.stop();
  }

  function pause(why?: string): void {
    need ??= why;
    isDraining = true;
    void scheduleSave();
  }

  return {
    effects,
    pause,
    send: (event) => (actor ? isHalted || actor.send(event) : early.push(event)),
    interrupt(reason) {
      // A listener may call this from inside a transition.
      queueMicrotask(() => isHalted || (saveNow() && halt(reason)));
    },
    recordLast(event) {
      store?.([event]);
    },
    async run(tree, state, folder) {
      const { root, stop } = createRoot(tree, options.parent, (event) => {
        if (event.type === '@xstate.snapshot' && !isHalted) void scheduleSave();
        if (event.type === '@xstate.actor')
          (event.actorRef as AnyActor).on('*', (emitted) => effects.announce(emitted as Event));
        options.inspect?.(event);
      });
      let snapshot = root.getSnapshot();
      let persisted = tree.snapshot;
      const fault = tree.snapshot ? restoreFault(root, tree.snapshot, folder) : undefined;
      if (fault || isHalted) stop();
      if (fault) throw fault;
      if (isHalted) return { halt: await halted.promise, snapshot };
      actor = { send: root.send.bind(root), stop };
      isSettled = () => snapshot.status === 'done' || (tree.isWaiting?.(snapshot) ?? false);
      store = (events) => {
        // A stopped tree has no children: saving it would erase the run.
        if (!isHalted) [snapshot, persisted] = [root.getSnapshot(), root.getPersistedSnapshot()];
        state.save({ snapshot: persisted, extras: tree.extras?.() }, events);
      };
      root.subscribe({ error: crash });
      root.start();
      if (root.getSnapshot().status === 'active')
        for (const event of [...(tree.events ?? []), ...early]) root.send(event);
      void scheduleSave();
      const reason = await halted.promise;
      await effects.finished();
      // A hangup also ends the programs that effects wait for. Any other failure comes again at the next start.
      if (failure && reason !== 'detached') throw failure;
      return { halt: reason, snapshot, need: reason === 'paused' ? need : undefined };
    },
  };
}
