import type { Grant } from '../../machines/commander/choices.ts';
import type { Head } from '../../machines/commander/context.ts';
import type { CheckpointInput } from '../../machines/commander/protocol.ts';
import type { EffectScope } from '../host/effects.ts';
import { packetOf } from '../records/packet.ts';
import { checkpointMessage, type MessageTools } from './messages/checkpoint-message.ts';
import { branchOf, refsOf, tagOf } from './plans.ts';
import type { CommanderTools } from './tools.ts';

/** Commits exactly the tree that was gated. The final checkpoint is a further commit only if something changed. */
export async function createCheckpoint(
  tools: MessageTools & Pick<CommanderTools, 'repository' | 'announce'>,
  input: CheckpointInput,
  scope: EffectScope,
): Promise<{ head: Head; pending: string | null }> {
  const { records, vault, repository, announce } = tools;
  const { contractRef, place, parent, gate, grants } = input;
  const { plan, phase } = packetOf(records, contractRef, place);
  const branch = branchOf(plan.name);
  const tag = grants.includes('tag') ? tagOf(phase?.id ?? plan.name) : null;
  const patch = await vault.keepPatch(parent.tree, gate.tree);
  const tree = !phase && gate.tree === parent.tree ? null : gate.tree;
  const message = tree ? await checkpointMessage(tools, input, scope) : '';
  const request = { branch, parent: parent.commit, tree, tag, message };
  const made = await repository.checkpoint(request, scope.signal);
  if ('pending' in made) return { head: parent, pending: made.pending };
  announce({
    type: 'checkpoint.created',
    phase: phase?.id ?? null,
    commit: made.commit,
    branch,
    tag,
    tally: gate.tally,
    patch,
    ...(message && { message }),
  });
  return { head: { commit: made.commit, tree: gate.tree, gateKey: gate.key }, pending: null };
}

export async function pushCheckpoints(
  { records, repository, announce }: Pick<CommanderTools, 'records' | 'repository' | 'announce'>,
  { planRef, grants }: { planRef: string; grants: Grant[] },
  { signal }: Pick<EffectScope, 'signal'>,
): Promise<{ pending: string | null }> {
  const [branch = '', ...tags] = refsOf(records.get('plan', planRef).plan);
  // A checkpoint that was made before tags were allowed has none.
  const pushed = await repository.push(
    [branch, ...(await repository.takenRefs(grants.includes('tag') ? tags : []))],
    signal,
  );
  if ('pending' in pushed) return pushed;
  announce({ type: 'checkpoint.pushed', remote: pushed.remote });
  return { pending: null };
}
