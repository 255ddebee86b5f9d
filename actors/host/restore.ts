import type { AnyActorRef } from 'xstate';
import { CampaignError } from '../../machines/errors.ts';

interface PersistedActor {
  status?: string;
  children?: Record<string, { snapshot: PersistedActor }>;
}

/** XState drops an unknown child and kills one in an unknown state, both silently, which would hang the run. */
export function assertRestoredWhole(
  actor: AnyActorRef | undefined,
  saved: unknown,
  folder: string,
  path = 'root',
): void {
  const { status, children = {} } = saved as PersistedActor;
  const restored = actor?.getSnapshot();
  if (!restored || restored.status !== status) {
    throw new CampaignError(
      'BAD_STATE',
      `The snapshot in ${folder} cannot be restored whole: this release does not know the actor "${path}" as it was saved. It was left as it is.`,
    );
  }
  for (const [id, child] of Object.entries(children)) {
    assertRestoredWhole(restored.children?.[id], child.snapshot, folder, `${path}/${id}`);
  }
}
