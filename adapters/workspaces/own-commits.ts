import { NEUTRAL_IDENTITY } from '../git/git-folder.ts';
import type { History } from '../git/history/history.ts';
import { type GitObject, makeObject } from '../git/objects.ts';

const YEAR_2000_S = 946_684_800;

/** The commits that a workspace has of its own, and the id of the last. The same trees always give the same ids. */
export function ownCommits(
  base: History['base'] | undefined,
  input: string,
  committed = input,
  emptyCommit = false,
): { commits: GitObject[]; head: string } {
  if (!base) {
    const only = makeCommit(input, [], YEAR_2000_S, 'Input');
    return { commits: [only], head: only.id };
  }
  const commits: GitObject[] = [];
  let last = base;
  // A gate that reads subjects has to find the shape of a real checkpoint's.
  for (const [tree, subject, mayBeEmpty] of [
    [input, 'Complete earlier-phases', false],
    [committed, 'Complete this-phase', emptyCommit],
  ] as const) {
    if (tree === last.tree && !mayBeEmpty) continue;
    const commit = makeCommit(tree, [last.commit], last.time + 1, subject);
    commits.push(commit);
    last = { commit: commit.id, tree, time: last.time + 1 };
  }
  return { commits, head: last.commit };
}

function makeCommit(tree: string, parents: string[], time: number, subject: string): GitObject {
  const signature = `${NEUTRAL_IDENTITY.name} <${NEUTRAL_IDENTITY.email}> ${time} +0000`;
  const headers = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${signature}`,
    `committer ${signature}`,
  ];
  return makeObject('commit', Buffer.from(`${headers.join('\n')}\n\n${subject}\n`), tree);
}
