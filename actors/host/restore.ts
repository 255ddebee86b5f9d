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
export function assertRestoredWhole(
  actor: AnyActorRef | undefined,
  saved: unknown,
  folder: string,
  path = 'root',
): void {
  const refusal = (name: string): CampaignError =>
    new CampaignError(
      'BAD_STATE',
      `The snapshot in ${folder} cannot be restored whole: this release does not know the actor "${name}" as it was saved. It was left as it is.`,
    );
  const { status, children = {} } = saved as PersistedActor;
  const restored = actor?.getSnapshot();
  if (!restored || restored.status !== status) throw refusal(path);
  if (status !== 'active' || !isMachineSnapshot(restored)) return;

  const { root } = restored.machine;
  const invoked = getStateNodes(root, restored.value).flatMap((node) => node.invoke);
  // A machine lists how the ids of the children that it spawns begin.
  const spawned: string[] = root.meta?.spawns ?? [];
  const stray = Object.keys(children).find(
    (id) => !invoked.some((invoke) => invoke.id === id) && !spawned.some((prefix) => id.startsWith(prefix)),
  );
  const unknown = stray ?? invoked.find(({ id, src }) => children[id]?.src !== src)?.id;
  if (unknown !== undefined) throw refusal(`${path}/${unknown}`);
  for (const [id, child] of Object.entries(children))
    assertRestoredWhole(restored.children[id], child.snapshot, folder, `${path}/${id}`);
}
