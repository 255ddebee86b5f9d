import type { Head } from '../../machines/commander/context.ts';
import type { Repository } from '../ports/repository.ts';
import type { Vault } from '../ports/vault.ts';
import type { Records } from '../records/records.ts';

/** A head that version 1 stored does not list its checkpoints, so they are read from the repository. */
export async function withCheckpoints(
  { repository, vault }: { repository: Repository; vault: Vault },
  base: string,
  head: Head,
): Promise<Head> {
  if (head.checkpoints || !(await repository.hasCommit(head.commit))) return head;
  const checkpoints: string[] = [];
  for (const { commit } of await repository.commitsBetween(base, head.commit))
    checkpoints.push((await vault.importCommit(commit)).tree);
  return { ...head, checkpoints };
}

/** Nor do the contracts made at such a head, and a record cannot be rewritten. */
export const recordsAt = (records: Records, head: Head | undefined): Records => ({
  ...records,
  get(kind, reference) {
    const value = records.get(kind, reference);
    return kind === 'contract' ? Object.assign({ checkpoints: head?.checkpoints }, value) : value;
  },
});
