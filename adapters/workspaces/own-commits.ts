import { standInMessage, styleOf } from '../../machines/messages/style.ts';
import { NEUTRAL_IDENTITY } from '../git/git-folder.ts';
import type { History } from '../git/history/history.ts';
import { type GitObject, makeObject } from '../git/objects.ts';

const YEAR_2000_S = 946_684_800;

/**
 * The commits that a workspace has of its own, and the id of the last: each checkpoint, and then the tree that is
 * `committed`, or else the input. The same trees always give the same ids.
 */
export function ownCommits(
  base: History['base'] | undefined,
  input: { tree: string; checkpoints?: string[] },
  committed = input.tree,
  { emptyCommit = false, message }: { emptyCommit?: boolean; message?: string } = {},
): { commits: GitObject[]; head: string } {
  if (!base) {
    const only = makeCommit(input.tree, [], YEAR_2000_S, 'Input\n');
    return { commits: [only], head: only.id };
  }
  const { checkpoints = input.tree === base.tree ? [] : [input.tree] } = input;
  const isNew = emptyCommit || committed !== (checkpoints.at(-1) ?? base.tree);
  // A gate that reads messages has to find the style of a real checkpoint's.
  const standIn = base.standIn ?? standInMessage(styleOf([]));
  const commits: GitObject[] = [];
  let head = base.commit;
  for (const [nth, tree] of (isNew ? [...checkpoints, committed] : checkpoints).entries()) {
    const words = nth < checkpoints.length ? standIn : (message ?? standIn);
    const commit = makeCommit(tree, [head], base.time + nth + 1, words);
    commits.push(commit);
    head = commit.id;
  }
  return { commits, head };
}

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
