import type { Grant } from '../../machines/commander/choices.ts';
import type { Head } from '../../machines/commander/context.ts';
import type { CheckpointInput } from '../../machines/commander/protocol.ts';
import { isCounted } from '../../machines/overview/standing.ts';
import { formatTally } from '../../machines/round/tally.ts';
import type { EffectScope } from '../host/effects.ts';
import { packetOf } from '../records/packet.ts';
import { branchOf, refsOf, tagOf } from './plans.ts';
import type { CommanderTools } from './tools.ts';

/** Commits exactly the tree that was gated. The final checkpoint is a further commit only if something changed. */
export async function createCheckpoint(
  { records, vault, repository, settings, announce }: CommanderTools,
  { contractRef, place, parent, gate, grants }: CheckpointInput,
  { signal }: Pick<EffectScope, 'signal'>,
): Promise<{ head: Head; pending: string | null }> {
  const { plan, phase, contract } = packetOf(records, contractRef, place);
  const { replay } = contract;
  const branch = settings.branch ?? branchOf(plan.name);
  const tag = grants.includes('tag') && !replay ? tagOf(phase?.id ?? plan.name) : null;
  const subject = phase ? `Complete ${phase.id}` : `Finalize ${plan.name}`;
  const proof = `Campaign ${plan.name}. The gate was green${isCounted(gate.tally) ? `, with ${formatTally(gate.tally)}` : ''}.`;
  const body = phase?.objective ?? 'Repairs from the final review and the full gate.';
  const patch = await vault.keepPatch(parent.tree, gate.tree);
  const tree = (!phase || replay) && gate.tree === parent.tree ? null : gate.tree;
  const request = { branch, parent: parent.commit, tree, tag, message: `${subject}\n\n${body}\n\n${proof}\n` };
  const replayed = replay && { message: replay.message || request.message, replaces: replay.replaces };
  const made = await repository.checkpoint({ ...request, ...replayed }, signal);
  if ('pending' in made) return { head: parent, pending: made.pending };
  const head = { commit: made.commit, tree: gate.tree, gateKey: gate.key };
  if (replay?.isUsers) return { head, pending: null };
  announce({
    type: 'checkpoint.created',
    phase: phase?.id ?? null,
    commit: made.commit,
    branch,
    tag,
    tally: gate.tally,
    patch,
  });
  return { head, pending: null };
}

export async function pushCheckpoints(
  { records, repository, settings, announce }: Pick<CommanderTools, 'records' | 'repository' | 'settings' | 'announce'>,
  { planRef, grants }: { planRef: string; grants: Grant[] },
  { signal }: Pick<EffectScope, 'signal'>,
): Promise<{ pending: string | null }> {
  const [first = '', ...tags] = refsOf(records.get('plan', planRef).plan);
  const branch = settings.branch ? `refs/heads/${settings.branch}` : first;
  // A checkpoint that was made before tags were allowed has none.
  const pushed = await repository.push(
    [branch, ...(await repository.takenRefs(grants.includes('tag') ? tags : []))],
    signal,
  );
  if ('pending' in pushed) return pushed;
  announce({ type: 'checkpoint.pushed', remote: pushed.remote });
  return { pending: null };
}
