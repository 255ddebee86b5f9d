import { resolve } from 'node:path';
import type { GitRepository, RefObstacle } from '../../actors/ports/repository.ts';
import { isWithin } from '../../machines/paths.ts';
import { createPrograms } from '../processes/programs.ts';
import { createAncestry } from './ancestry.ts';
import { commitChanges, restoreChanges } from './changes.ts';
import { isOwnRepository, markCheckout } from './checkout-marks.ts';
import { openCheckoutReader, recordsIn } from './checkout-reader.ts';
import { findCheckoutRoot } from './checkout-root.ts';
import { makeCheckpoint } from './checkpoint.ts';
import { inspectRepository } from './inspection.ts';
import { lfsUpload } from './lfs.ts';
import { openVaultStore } from './private-store.ts';
import { splitRecords, toText } from './raw-path.ts';
import { recentMessages } from './recent-messages.ts';
import { openUserGit, type UserGit } from './user-git.ts';
import { NO_REMOTE, pushRemote } from './user-settings.ts';

interface RepositoryOptions {
  /** Anywhere in the user's checkout. */
  folder: string;
  /** The campaign's state folder, whose vault holds the trees to commit. */
  state: string;
  signTimeoutMs?: number;
  pushTimeoutMs?: number;
}

export function createRepository(options: RepositoryOptions): GitRepository {
  const { state, signTimeoutMs = 30_000, pushTimeoutMs = 300_000 } = options;
  const folder = resolve(options.folder);
  const programs = createPrograms();
  const vault = openVaultStore(state, programs);
  const root = (): string => findCheckoutRoot(folder) ?? folder;
  const openCheckout = () => openCheckoutReader(programs, root());
  // What fails because it was ended is not a cause for the user to mend.
  const withGit = async <Result>(signal: AbortSignal, work: (git: UserGit) => Promise<Result>): Promise<Result> =>
    work(openUserGit(folder, signal)).finally(() => signal.throwIfAborted());
  return {
    ...createAncestry(folder),
    inspect: (needs) => inspectRepository(programs, folder, needs),
    mark: (base) => markCheckout(openUserGit(folder), state, root(), base),
    isOwn: async (base) => {
      const top = findCheckoutRoot(folder);
      return top !== undefined && isOwnRepository(openUserGit(top), state, top, base);
    },
    hasCommit: async (commit) =>
      Boolean(await openUserGit(folder).probe('rev-parse', '--verify', '-q', `${commit}^{commit}`)),
    commitChanges: (request) => commitChanges({ programs, root: root(), state, signTimeoutMs }, request),
    restoreChanges: (commit, parent) => restoreChanges({ root: root(), state }, commit, parent),
    recentMessages: (commit) => recentMessages((args) => openUserGit(folder).probe(...args), commit),
    takenRefs: async (refs) => (await obstaclesTo(openUserGit(folder), refs)).map(({ ref }) => ref),
    obstaclesTo: (refs) => obstaclesTo(openUserGit(folder), refs),
    checkoutFiles: async () =>
      recordsIn(await openCheckout().ask('ls-files', '-z', '--cached', '--others', '--exclude-standard')).map(toText),
    async ignoredAmong(paths) {
      if (paths.length === 0) return [];
      const { root, env } = openCheckout();
      const argv = ['git', '-c', 'core.fsmonitor=false', 'check-ignore', '--no-index', '-z', '--stdin'];
      const input = paths.map((path) => `./${path}\0`).join('');
      const { stdout } = await programs.attempt(argv, { cwd: root, env, input });
      return splitRecords(stdout).map((path) => toText(path).slice('./'.length));
    },
    async ignoredPaths() {
      const flags = ['--others', '--ignored', '--exclude-standard', '--directory'];
      const paths = recordsIn(await openCheckout().ask('ls-files', '-z', ...flags)).map(toText);
      // Git also names a folder that is not ignored itself, when all that it holds is.
      return paths.filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)));
    },
    checkpoint: (request, signal) =>
      withGit(signal, (git) => makeCheckpoint({ git, vault, signTimeoutMs, signal }, request)),
    push: (refs, signal) => withGit(signal, (git) => pushRefs(git, refs, pushTimeoutMs)),
  };
}

async function obstaclesTo(git: UserGit, refs: string[]): Promise<RefObstacle[]> {
  if (refs.length === 0) return [];
  const families = new Set(refs.map((ref) => ref.split('/').slice(0, 3).join('/')));
  const [existing, worktrees] = await Promise.all([
    git.ask('for-each-ref', '--format=%(refname)', ...families),
    git.ask('worktree', 'list', '--porcelain'),
  ]);
  const checkouts = new Map(
    [...worktrees.matchAll(/^worktree (.+)\nHEAD .+\nbranch (.+)/gm)].map(([, path, branch = '']) => [branch, path]),
  );
  const others = [...existing.split('\n').filter(Boolean), ...checkouts.keys()];
  return refs.flatMap((ref) => {
    const other = others.find((each) => isWithin(ref, each) || isWithin(each, ref));
    return other ? { ref, other, checkout: checkouts.get(other) } : [];
  });
}

async function pushRefs(git: UserGit, refs: string[], timeoutMs: number): ReturnType<GitRepository['push']> {
  const remote = await pushRemote(git);
  if (!remote) return { pending: NO_REMOTE };
  // With no ref named, Git would push the user's own branch.
  if (refs.length === 0) return { remote };
  const flags = ['--quiet', '--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
  const refspecs = refs.map((ref) => `${ref}:${ref}`);
  const upload = await lfsUpload(git);
  const uploaded = upload && (await git.bounded([...upload, '--', remote, ...refs], { timeoutMs }));
  const pushed =
    uploaded && 'failure' in uploaded
      ? uploaded
      : await git.bounded(['push', ...flags, '--', remote, ...refspecs], { timeoutMs });
  if ('output' in pushed) return { remote };
  return {
    pending: `The push to ${remote} failed (${pushed.failure}). Make \`git push\` work unattended, then resume.`,
  };
}
