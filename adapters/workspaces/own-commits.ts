import { standInMessage, styleOf } from '../../machines/messages/style.ts';
import { NEUTRAL_IDENTITY } from '../git/git-folder.ts';
import type { History } from '../git/history/history.ts';
import { type GitObject, makeObject } from '../git/objects.ts';

const YEAR_2000_S = 946_684_800;

interface InputTrees {
  tree: string;
  checkpoints?: string[];
}

/** A commit for each checkpoint, on top of the base. The same trees always give the same ids. */
export function checkpointCommits(base: History['base'], input: InputTrees): GitObject[] {
  let head = base.commit;
  return checkpointsOf(base, input).map((tree, nth) => {
    const commit = makeCommit(tree, [head], base.time + nth + 1, standInOf(base));
    head = commit.id;
    return commit;
  });
}

/** Where a workspace's branch stands, and the commit that it alone has: that of the tree that is `committed`, or else the input. */
export function ownCommit(
  base: History['base'] | undefined,
  input: InputTrees,
  committed = input.tree,
  { emptyCommit = false, message }: { emptyCommit?: boolean; message?: string } = {},
): { commit?: GitObject; head: string } {
  const alone = (commit: GitObject) => ({ commit, head: commit.id });
  if (!base) return alone(makeCommit(input.tree, [], YEAR_2000_S, 'Input\n'));
  const checkpoints = checkpointsOf(base, input);
  const head = checkpointCommits(base, input).at(-1)?.id ?? base.commit;
  if (!emptyCommit && committed === (checkpoints.at(-1) ?? base.tree)) return { head };
  return alone(makeCommit(committed, [head], base.time + checkpoints.length + 1, message ?? standInOf(base)));
}

const checkpointsOf = (base: History['base'], { tree, checkpoints }: InputTrees): string[] =>
  checkpoints ?? (tree === base.tree ? [] : [tree]);

/** A gate that reads messages has to find the style of a real checkpoint's. */
const standInOf = (base: History['base']): string => base.standIn ?? standInMessage(styleOf([]));

function makeCommit(tree: string, parents: string[], time: number, message: string): GitObject {
  const signature = `${NEUTRAL_IDENTITY.name} <${NEUTRAL_IDENTITY.email}> ${time} +0000`;
  const headers = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${signature}`,
    `committer ${signature}`,
  ];
  return makeObject('commit', Buffer.from(`${headers.join('\n')}\n\n${message}`), tree);
}
