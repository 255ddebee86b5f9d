import {
  type AnyActor,
  type AnyActorRef,
  type AnyActorScope,
  type AnyStateMachine,
  createActor,
  fromTransition,
  type InspectionEvent,
  type Snapshot,
} from 'xstate';

/** Makes the root of a tree. With a `parent`, it joins that actor's system, whose inspectors then see all of it. */
export function createRoot(
  { machine, input, snapshot: saved }: { machine: AnyStateMachine; input?: unknown; snapshot?: unknown },
  parent: AnyActorRef | undefined,
  inspect: (event: InspectionEvent) => void,
): { root: AnyActor; stop(): void } {
  // Restoring changes the object that it is given.
  const options = { input, snapshot: structuredClone(saved) as Snapshot<unknown> | undefined };
  if (!parent) {
    const root = createActor(machine, { ...options, inspect });
    return { root, stop: () => root.stop() };
  }
  // Only the scope of its parent can stop a child. This one is never started, so the tree's ending goes no further.
  let scope: AnyActorScope | undefined;
  const idle = fromTransition(() => null, null);
  const getInitialSnapshot: typeof idle.getInitialSnapshot = (given) => {
    scope = given;
    return idle.getInitialSnapshot(given, null);
  };
  const holder: AnyActorRef = createActor({ ...idle, getInitialSnapshot }, { parent });
  // The system may hold other trees. An actor is ours when one of ours starts it.
  const members = new WeakSet<object>([holder]);
  const watching = holder.system.inspect((event) => {
    if (event.type === '@xstate.event' && event.event.type === 'xstate.init' && members.has(event.sourceRef ?? {})) {
      members.add(event.actorRef);
      inspect({ type: '@xstate.actor', actorRef: event.actorRef, rootId: event.rootId });
    }
    if (members.has(event.actorRef)) inspect(event);
  });
  const root = createActor(machine, { ...options, parent: holder });
  return {
    root,
    stop() {
      scope?.stopChild(root);
      watching.unsubscribe();
    },
  };
}
