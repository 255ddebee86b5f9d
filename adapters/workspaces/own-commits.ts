import { standInMessage, styleOf } from '../../machines/messages/style.ts';
import { NEUTRAL_IDENTITY } from '../git/git-folder.ts';
import type { History } from '../git/history/history.ts';
import { type GitObject, makeObject } from '../git/objects.ts';

const YEAR_2000_S = 946_684_800;

/** The commits that a workspace has of its own, and the id of the last. The same trees always give the same ids. */
export function ownCommits(
  base: History['base'] | undefined,
  input: string,
  committed = input,
  { emptyCommit = false, message }: { emptyCommit?: boolean; message?: string } = {},
): { commits: GitObject[]; head: string } {
  if (!base) {
    const only = makeCommit(input, [], YEAR_2000_S, 'Input\n');
    return { commits: [only], head: only.id };
  }
  const commits: GitObject[] = [];
  let last = base;
  // A gate that reads messages has to find the style of a real checkpoint's.
  const standIn = base.standIn ?? standInMessage(styleOf([]));
  for (const [tree, words, mayBeEmpty] of [
    [input, standIn, false],
    [committed, message ?? standIn, emptyCommit],
  ] as const) {
    if (tree === last.tree && !mayBeEmpty) continue;
    const commit = makeCommit(tree, [last.commit], last.time + 1, words);
    commits.push(commit);
    last = { commit: commit.id, tree, time: last.time + 1 };
  }
  return { commits, head: last.commit };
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
