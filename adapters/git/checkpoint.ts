import type { CheckpointRequest, CheckpointOutcome as Outcome } from '../../actors/ports/repository.ts';
import { restoreCommit } from './base-commit.ts';
import { deliverLfsObjects } from './lfs.ts';
import { borrowing, type PrivateStore } from './private-store.ts';
import type { UserGit } from './user-git.ts';
import { fallbackIdentity } from './user-settings.ts';

const UNPACK_TIMEOUT_MS = 600_000;

interface CheckpointTools {
  git: UserGit;
  vault: PrivateStore;
  signTimeoutMs: number;
  signal: AbortSignal;
}

/** Commit, branch, tag: each step first looks for its own result, so a second try adds nothing. */
export async function makeCheckpoint(tools: CheckpointTools, request: CheckpointRequest): Promise<Outcome> {
  const { git, vault } = tools;
  const { branch, parent, tag, replaces } = request;
  const lost = (await commitAt(git, parent)) ? undefined : await restoreCommit(git, vault, parent);
  if (lost !== undefined) {
    return {
      pending: `The repository no longer has the commit ${parent}, and it could not be put back (${lost}). Fetch it, then resume.`,
    };
  }
  const [tip, tagged] = await Promise.all([
    commitAt(git, `refs/heads/${branch}`),
    tag ? commitAt(git, `refs/tags/${tag}`) : undefined,
  ]);
  const replaced = tip === replaces?.commit ? replaces : undefined;
  const onBranch = tip && !replaced ? await findCheckpoint(git, request, tip) : undefined;
  if (tip && !onBranch && tip !== parent && !replaced) {
    return {
      pending: `The branch ${branch} was moved to ${tip}. Keep that commit under another name, put the branch back at ${parent}, then resume.`,
    };
  }
  if (tagged && tagged !== (onBranch ?? (await findCheckpoint(git, request, tagged)))) {
    return {
      pending: `The tag ${tag} already points at ${tagged}. Rename or delete it, then resume.`,
      isTagTaken: true,
    };
  }
  const under =
    tag && !tagged && (await git.ask('for-each-ref', '--count=1', '--format=%(refname)', `refs/tags/${tag}/`));
  if (under)
    return { pending: `The tag ${tag} cannot be beside ${under}. Rename that, then resume.`, isTagTaken: true };
  if (!onBranch && (await isCheckedOut(git, branch))) {
    return { pending: `The branch ${branch} is checked out, so it was not moved. Switch to another, then resume.` };
  }

  const existing = onBranch ?? tagged;
  const made = existing ? { commit: existing } : await createCommit(tools, request);
  if ('pending' in made) return made;
  if (replaced && (await commitAt(git, `refs/heads/${replaced.keptAs}`)) !== tip) {
    const unkept = await swapRef(git, `refs/heads/${replaced.keptAs}`, replaced.commit);
    if (unkept) return unkept;
  }
  const stuck = onBranch ? undefined : await swapRef(git, `refs/heads/${branch}`, made.commit, tip);
  return stuck ?? (tag && !tagged ? await swapRef(git, `refs/tags/${tag}`, made.commit) : undefined) ?? made;
}

const commitAt = (git: UserGit, ref: string): Promise<string | undefined> =>
  git.probe('rev-parse', '--verify', '-q', `${ref}^{commit}`);

/** The commit that an earlier try made for this request, if `tip` is at it or past it. */
async function findCheckpoint(
  git: UserGit,
  { parent, tree, message }: CheckpointRequest,
  tip: string,
): Promise<string | undefined> {
  if (tip === parent) return tree ? undefined : parent;
  const history = await git.ask('rev-list', '--first-parent', '--parents', `${parent}..${tip}`);
  const [commit, ...parents] = history.slice(history.lastIndexOf('\n') + 1).split(' ');
  if (!commit || parents[0] !== parent) return undefined;
  if (!tree) return parent;
  const body = await git.ask('cat-file', 'commit', commit);
  // The last paragraph names the campaign. The rest may be worded anew, by a later release or after a dismissal.
  const sameMessage = lastParagraph(body) === lastParagraph(storedMessage(message));
  return body.startsWith(`tree ${tree}\n`) && sameMessage ? commit : undefined;
}

const lastParagraph = (text: string): string | undefined => text.trim().split('\n\n').at(-1)?.replace(/\s+/g, ' ');

/** As it will read back: Git refuses NUL, and UTF-8 has no lone surrogates. */
const storedMessage = (message: string): string => `${Buffer.from(message.replaceAll('\0', '').trim())}\n`;

async function isCheckedOut(git: UserGit, branch: string): Promise<boolean> {
  return (await git.ask('worktree', 'list', '--porcelain')).split('\n').includes(`branch refs/heads/${branch}`);
}

async function createCommit(
  { git, vault, signTimeoutMs, signal }: CheckpointTools,
  { parent, tree, message }: CheckpointRequest,
): Promise<Outcome> {
  if (!tree) return { commit: parent };
  const objects = await git.ask('rev-parse', '--path-format=absolute', '--git-path', 'objects');
  const pack = await vault.git(['pack-objects', '-q', '--revs', '--stdout'], {
    ...borrowing(objects),
    input: `${tree}\n^${parent}^{tree}\n`,
    signal,
  });
  const unpacked = await git.bounded(['unpack-objects', '-q'], { input: pack, timeoutMs: UNPACK_TIMEOUT_MS });
  if ('failure' in unpacked) {
    return { pending: `Could not write to ${objects} (${unpacked.failure}). Mend that, then resume.` };
  }
  const undelivered = await deliverLfsObjects(git, vault, tree, objects).catch((error: Error) => error);
  if (undelivered)
    return { pending: `Could not write to the store of Git LFS (${undelivered.message}). Mend that, then resume.` };
  return commitTree(git, { parent, tree, message }, signTimeoutMs);
}

/** As the user, and signed if they sign. No ref is written. */
export async function commitTree(
  git: UserGit,
  { parent, tree, message }: Record<'parent' | 'tree' | 'message', string>,
  signTimeoutMs: number,
): Promise<Outcome> {
  const [identity, signs] = await Promise.all([
    fallbackIdentity(git),
    git.probe('config', '--type=bool', 'commit.gpgSign').then((value) => value === 'true'),
  ]);
  const made = await git.bounded([...identity, 'commit-tree', ...(signs ? ['-S'] : []), '-p', parent, tree], {
    input: storedMessage(message),
    timeoutMs: signs ? signTimeoutMs : UNPACK_TIMEOUT_MS,
  });
  if ('output' in made) return { commit: made.output };
  return {
    pending: signs
      ? `Signing the commit failed (${made.failure}). Unlock your signing key or turn off commit.gpgSign, then resume.`
      : `Git could not make the commit (${made.failure}). Mend that, then resume.`,
  };
}

/** Writes a ref only if it is still at `from`, or still absent. */
async function swapRef(git: UserGit, ref: string, to: string, from = ''): Promise<{ pending: string } | undefined> {
  const written = await git.finish('update-ref', '--no-deref', '-m', 'campaign checkpoint', ref, to, from);
  if ('output' in written) return undefined;
  const [cause = ''] = written.failure.split('\n');
  const fix = cause.includes('.lock') ? 'If no Git command is running, delete the lock file' : 'Mend that';
  return { pending: `Could not write ${ref} (${cause}). ${fix}, then resume.` };
}
