import type { Grant } from '../../machines/commander/choices.ts';
import type { Head } from '../../machines/commander/context.ts';
import type { CheckpointInput } from '../../machines/commander/protocol.ts';
import type { EffectScope } from '../host/effects.ts';
import { packetOf } from '../records/packet.ts';
import { keepDoubt } from './caveats.ts';
import type { NamingTools } from './free-refs.ts';
import { checkpointMessage, type MessageTools } from './messages/checkpoint-message.ts';
import { branchOf } from './plans.ts';
import { commitReplay } from './replays.ts';
import { keepSuiteOutcome } from './suite-outcome.ts';
import { checkpointWithTag } from './tagged-checkpoint.ts';
import { tagRef, tagsOf } from './tags.ts';
import type { CommanderTools } from './tools.ts';

/** Commits exactly the tree that was gated. The final checkpoint is a further commit only if something changed. */
export async function createCheckpoint(
  tools: NamingTools & MessageTools,
  input: CheckpointInput,
  scope: EffectScope,
): Promise<{ head: Head; pending: string | null }> {
  const { records, vault, announce } = tools;
  const { contractRef, place, parent, gate, grants } = input;
  const { plan, phase, contract } = packetOf(records, contractRef, place);
  const { replay } = contract;
  const branch = tools.settings.branch ?? branchOf(plan.name);
  const tagging = { plan, id: phase?.id ?? plan.name, mayTag: grants.includes('tag') };
  const patch = await vault.keepPatch(parent.tree, gate.tree);
  await keepSuiteOutcome(tools, input, scope);
  const tree = (!phase || replay) && gate.tree === parent.tree ? null : gate.tree;
  const message = tree ? replay?.message || (await checkpointMessage(tools, input, scope)) : '';
  const request = { branch, parent: parent.commit, tree, message };
  const made = await (replay
    ? commitReplay(tools, replay, request, scope.signal)
    : checkpointWithTag(tools, tagging, request, scope.signal));
  if ('pending' in made) return { head: parent, pending: made.pending };
  const checkpoints = [...(contract.checkpoints ?? []), ...(tree ? [tree] : [])];
  const head = { commit: made.commit, tree: gate.tree, gateKey: gate.key, checkpoints };
  keepDoubt(tools, input);
  if (replay?.isUsers) return { head, pending: null };
  announce({
    type: 'checkpoint.created',
    phase: phase?.id ?? null,
    commit: made.commit,
    branch,
    tag: made.tag,
    tally: gate.tally,
    patch,
    ...(message && { message }),
  });
  return { head, pending: null };
}

export async function pushCheckpoints(
  tools: NamingTools & Pick<CommanderTools, 'records'>,
  { planRef, grants }: { planRef: string; grants: Grant[] },
  { signal }: Pick<EffectScope, 'signal'>,
): Promise<{ pending: string | null }> {
  const { records, repository, announce } = tools;
  const { plan } = records.get('plan', planRef);
  const branch = `refs/heads/${tools.settings.branch ?? branchOf(plan.name)}`;
  const tags = [...tagsOf(tools, plan).values()].map(tagRef);
  // A checkpoint that was made before tags were allowed has none.
  const pushed = await repository.push(
    [branch, ...(await repository.takenRefs(grants.includes('tag') ? tags : []))],
    signal,
  );
  if ('pending' in pushed) return pushed;
  announce({ type: 'checkpoint.pushed', remote: pushed.remote });
  return { pending: null };
}
