import { NEUTRAL_IDENTITY } from './git-folder.ts';
import type { UserGit } from './user-git.ts';

/** Flags that stand in for the parts of an identity that the user has not set. Empty when Git knows who they are. */
export async function fallbackIdentity(git: UserGit): Promise<string[]> {
  const [name, email] = await Promise.all([git.probe('config', 'user.name'), git.probe('config', 'user.email')]);
  const { GIT_AUTHOR_NAME, GIT_COMMITTER_NAME, GIT_AUTHOR_EMAIL, GIT_COMMITTER_EMAIL, EMAIL } = process.env;
  const hasName = name || (GIT_AUTHOR_NAME && GIT_COMMITTER_NAME);
  const hasEmail = email || EMAIL || (GIT_AUTHOR_EMAIL && GIT_COMMITTER_EMAIL);
  return [
    ...(hasName ? [] : ['-c', `user.name=${NEUTRAL_IDENTITY.name}`]),
    ...(hasEmail ? [] : ['-c', `user.email=${NEUTRAL_IDENTITY.email}`]),
  ];
}

export const NO_REMOTE =
  'There is no remote to push to. Add one named origin with `git remote add`, or choose one with `git config remote.pushDefault NAME`.';

/** `remote.pushDefault`, else `origin`, else the only remote. */
export async function pushRemote(git: UserGit): Promise<string | undefined> {
  const [listed, chosen] = await Promise.all([git.ask('remote'), git.probe('config', 'remote.pushDefault')]);
  const remotes = listed.split('\n').filter(Boolean);
  return [chosen, 'origin', remotes.length === 1 ? remotes[0] : undefined].find(
    (name) => name && remotes.includes(name),
  );
}
