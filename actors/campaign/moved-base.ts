import type { MovedBase } from '../../machines/commander/events.ts';
import { branchOf } from '../commander/plans.ts';
import type { Ancestry } from '../ports/repository.ts';
import type { Settings } from '../records/settings.ts';

export const short = (commit: string): string => commit.slice(0, 10);

export const contains = async (repository: Ancestry, tip: string, commit: string): Promise<boolean> =>
  (await repository.forkOf(tip, commit)) === commit;

/**
 * The branch that the campaign started from, and where it is now. Where none was noted, it is the one that is checked
 * out, if the base is in its history.
 */
export async function baseBranchOf(
  repository: Ancestry,
  { start, base, changesOn = base }: Settings,
): Promise<MovedBase | undefined> {
  const branch = start?.branch ?? (await repository.currentBranch());
  const commit = branch && (await repository.commitOf(`refs/heads/${branch}`));
  if (!branch || !commit) return undefined;
  const isLikely = async () => !branch.startsWith(branchOf('')) && (await contains(repository, commit, changesOn));
  return start || (await isLikely()) ? { branch, commit } : undefined;
}

/** Only when a rebase would have something to do: the branch has commits that the work lacks, and has not merged it. */
export async function movedBaseOf(
  repository: Ancestry,
  settings: Settings,
  head: string,
): Promise<MovedBase | undefined> {
  const now = await baseBranchOf(repository, settings);
  if (!now || now.commit === settings.start?.commit) return undefined;
  const fork = await repository.forkOf(now.commit, head);
  const { merged } = settings;
  const isMerged =
    (fork === head && head !== settings.base) ||
    (merged?.head === head && (await contains(repository, now.commit, merged.commit)));
  return fork === undefined || fork === now.commit || isMerged ? undefined : now;
}

export const movedBaseText = ({ branch, commit }: MovedBase, isComplete: boolean): string =>
  `The branch ${branch} has moved to ${short(commit)}, and this work has not been tested with that. ` +
  `${isComplete ? '' : 'Once the campaign is complete, '}"campaign rebase" replays the checkpoints there and gates them.`;
