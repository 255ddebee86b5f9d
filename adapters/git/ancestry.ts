import type { Ancestry } from '../../actors/ports/repository.ts';
import { linesIn } from './checkout-reader.ts';
import { openUserGit } from './user-git.ts';

export function createAncestry(folder: string): Ancestry {
  const git = () => openUserGit(folder);
  return {
    commitOf: async (name) =>
      // Git reads `^name` as a commit to leave out, and prints it with the caret.
      /^[-^]|\0/.test(name) ? undefined : git().probe('rev-parse', '--verify', '-q', `${name}^{commit}`),
    currentBranch: async () => (await git().probe('symbolic-ref', '-q', 'HEAD'))?.replace(/^refs\/heads\//, ''),
    forkOf: (one, other) => git().probe('merge-base', one, other),
    async commitsBetween(from, to) {
      const commits = linesIn(await git().ask('rev-list', '--first-parent', '--reverse', `${from}..${to}`));
      const read = [];
      for (const commit of commits) {
        const body = await git().ask('cat-file', 'commit', commit);
        read.push({ commit, message: body.slice(body.indexOf('\n\n')).trim() });
      }
      return read;
    },
  };
}
