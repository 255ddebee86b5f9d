import type { Head } from '../../machines/commander/context.ts';
import type { CheckpointErrand } from '../../machines/commander/protocol.ts';
import type { Grant } from '../../machines/events.ts';
import { formatTally } from '../../machines/round/tally.ts';
import { keepPatch, packetOf } from './packet.ts';
import { branchOf, tagOf } from './planning.ts';
import type { Resources } from './resources.ts';

/** Commits exactly the tree that was gated. The final checkpoint is a further commit only if something changed. */
export async function createCheckpoint(
  resources: Resources,
  { contractRef, place, parent, gate, grants }: CheckpointErrand,
  { signal }: { signal: AbortSignal },
): Promise<{ head: Head; pending: string | null }> {
  const { plan, phase } = packetOf(resources, contractRef, place);
  const branch = branchOf(plan.name);
  const tag = grants.includes('tag') ? tagOf(phase?.id ?? plan.name) : null;
  const subject = phase ? `Complete ${phase.id}` : `Finalize ${plan.name}`;
  const proof = `Campaign ${plan.name}. The gate was green${gate.tally ? `, with ${formatTally(gate.tally)}` : ''}.`;
  const message =
    `${subject}\n\n${phase?.objective ?? 'Repairs from the final review and the full gate.'}\n\n${proof}\n`.replaceAll(
      '\0',
      '',
    );
  const patch = await keepPatch(resources, parent.tree, gate.tree);
  const made = await resources.repository.checkpoint(
    {
      branch,
      parent: parent.commit,
      tree: !phase && gate.tree === parent.tree ? null : gate.tree,
      message,
      tag,
    },
    signal,
  );
  if ('pending' in made) return { head: parent, pending: made.pending };
  resources.effects.announce({
    type: 'checkpoint.created',
    phase: phase?.id ?? null,
    commit: made.commit,
    branch,
    tag,
    tally: gate.tally,
    patch,
  });
  return { head: { commit: made.commit, tree: gate.tree, gateKey: gate.key }, pending: null };
}

export async function pushCheckpoints(
  { records, repository, effects }: Resources,
  { planRef, grants }: { planRef: string; grants: Grant[] },
  { signal }: { signal: AbortSignal },
): Promise<{ pending: string | null }> {
  const { name, phases } = records.get('plan', planRef).plan;
  const tags = grants.includes('tag')
    ? [...phases.map(({ id }) => id), name].map((id) => `refs/tags/${tagOf(id)}`)
    : [];
  // A checkpoint that was made before tags were allowed has none.
  const pushed = await repository.push([`refs/heads/${branchOf(name)}`, ...(await repository.takenRefs(tags))], signal);
  if ('pending' in pushed) return pushed;
  effects.announce({ type: 'checkpoint.pushed', remote: pushed.remote });
  return { pending: null };
}
