import { type AnyActorRef, getStateNodes, isMachineSnapshot } from 'xstate';
import { CampaignError } from '../../machines/errors.ts';

interface PersistedActor {
  status?: string;
  children?: Record<string, { src?: unknown; snapshot: PersistedActor }>;
}

/**
 * XState drops an unknown child, kills one in an unknown state, and runs one whose end no state listens for. All three
 * are silent, and would hang the run.
 */
export function restoreFault(root: AnyActorRef, saved: unknown, folder: string): CampaignError | undefined {
  const [name] = unknownActors(root, saved as PersistedActor, 'root');
  const message = `The snapshot in ${folder} cannot be restored whole: this release does not know the actor "${name}" as it was saved. It was left as it is.`;
  return name === undefined ? undefined : new CampaignError('BAD_STATE', message);
}

function unknownActors(
  actor: AnyActorRef | undefined,
  { status, children = {} }: PersistedActor,
  path: string,
): string[] {
  const restored = actor?.getSnapshot();
  if (!restored || restored.status !== status) return [path];
  if (status !== 'active' || !isMachineSnapshot(restored)) return [];
  const { root } = restored.machine;
  const invoked = getStateNodes(root, restored.value).flatMap((node) => node.invoke);
  // A machine lists how the ids of the children that it spawns begin.
  const spawned: string[] = root.meta?.spawns ?? [];
  const isKnown = (id: string): boolean =>
    invoked.some((invoke) => invoke.id === id) || spawned.some((start) => id.startsWith(start));
  return [
    ...Object.entries(children).flatMap(([id, { snapshot }]) =>
      unknownActors(isKnown(id) ? restored.children[id] : undefined, snapshot, `${path}/${id}`),
    ),
    ...invoked.flatMap(({ id, src }) => (children[id]?.src === src ? [] : `${path}/${id}`)),
  ];
}
