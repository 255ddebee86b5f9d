import type { Finished, ReplayStep } from '../records/sequels.ts';
import { contains } from './moved-base.ts';
import type { SequelTools } from './sequel.ts';

/** With no `phase`, a commit that is no checkpoint. */
type Stop = { commit: string; phase?: string | null };

/** Each checkpoint in its order, with any commit of the user's own work that lies under them. */
export async function replayStepsOf(
  { repository, vault, journal }: SequelTools,
  { base, changesOn, head, checkpoints, proven = [] }: Finished,
  onto: string,
): Promise<ReplayStep[]> {
  const root = changesOn ?? base;
  const commits = await repository.commitsBetween(root, head.commit);
  // Several checkpoints share a commit where one changed nothing.
  const line = [root, ...commits.map(({ commit }) => commit)].flatMap((commit): Stop[] => {
    const here = checkpoints.filter((each) => each.commit === commit);
    return here.length > 0 || commit === root ? here : [{ commit }];
  });
  const provenIn = new Map(
    journal.flatMap((event) =>
      event.type === 'finding.settled' && event.outcome === 'repaired'
        ? [[event.finding, event.place.phase ?? null] as const]
        : [],
    ),
  );
  const steps: ReplayStep[] = [];
  let parent = { commit: root, tree: (await vault.importCommit(root)).tree };
  let [index, isFinal] = [0, false];
  for (const { commit, phase } of line) {
    const { tree } = await vault.importCommit(commit);
    isFinal ||= phase === null;
    steps.push({
      phase: phase ?? null,
      commit,
      message: commit === parent.commit ? '' : (commits.find((each) => each.commit === commit)?.message ?? ''),
      ancestor: parent.tree,
      checkpoint: tree,
      index,
      isFinal,
      isUsers: phase === undefined,
      isUpstream: await contains(repository, onto, commit),
      proves: proven.map(({ id }) => id).filter((id) => phase !== undefined && (provenIn.get(id) ?? null) === phase),
    });
    index += phase ? 1 : 0;
    parent = { commit, tree };
  }
  return steps;
}
