import { randomUUID } from 'node:crypto';
import { accessSync, constants, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RepositoryFacts } from '../../actors/ports/repository.ts';
import type { CampaignError } from '../../machines/errors.ts';
import { missingProgram, type Programs } from '../processes/programs.ts';
import { createAncestry } from './ancestry.ts';
import type { CheckoutReader } from './checkout-reader.ts';
import { openCheckoutReader } from './checkout-reader.ts';
import { harmlessFilters, readFilters } from './filters.ts';
import { NEUTRAL_IDENTITY } from './git-folder.ts';
import { toRaw, toText } from './raw-path.ts';
import { badRepository, locateTree } from './source-tree.ts';
import { openUserGit } from './user-git.ts';
import { fallbackIdentity, NO_REMOTE, pushRemote } from './user-settings.ts';

export async function inspectRepository(
  programs: Programs,
  folder: string,
  { commits, pushes }: { commits: boolean; pushes: boolean },
): Promise<RepositoryFacts> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw badRepository(`${folder} is not a folder. Name a Git checkout with --repo.`);
  }
  const git = openUserGit(folder);
  const [places, head] = await Promise.all([
    git
      .ask('rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir')
      .catch((error: Error) => Promise.reject(whyNoCheckout(folder, error))),
    git.probe('rev-parse', '--verify', '-q', 'HEAD^{commit}'),
  ]);
  const [root = '', gitFolder = ''] = places.split('\n');
  if (root.startsWith('--')) throw badRepository('This Git is too old. Install Git 2.36 or later.');
  if (!head) throw badRepository(`${root} has no commits. A campaign starts from HEAD, so commit your files first.`);
  await locateTree(programs, root, head);
  if (commits) refuseReadOnly(gitFolder);
  const [changes, fallback, remote] = await Promise.all([
    uncommittedPaths(openCheckoutReader(programs, root)),
    commits ? fallbackIdentity(git) : [],
    pushes && pushRemote(git),
  ]);
  if (pushes && !remote) throw badRepository(NO_REMOTE);
  const notes: string[] = [];
  if (fallback.length > 0) {
    const { name, email } = NEUTRAL_IDENTITY;
    notes.push(`Git's user.name or user.email is not set, so checkpoints fall back on ${name} <${email}>.`);
  }
  return { root, gitFolder, head, branch: await createAncestry(folder).currentBranch(), changes, notes };
}

function whyNoCheckout(folder: string, error: Error): CampaignError {
  if (/spawn git ENOENT/.test(error.message)) return missingProgram('git', error);
  return badRepository(
    `${folder} is not a Git repository with a checkout. Run the command in one, or name one with --repo; ` +
      `clone a bare repository first. Git said: ${error.message.trim()}`,
  );
}

function refuseReadOnly(gitFolder: string): void {
  try {
    for (const name of ['objects', 'refs']) accessSync(join(gitFolder, name), constants.W_OK);
  } catch {
    throw badRepository(
      `${gitFolder} is read-only, so no checkpoint could be committed. Work in a clone that you own.`,
    );
  }
}

/** `git status` runs filters, which must store nothing in the repository. One that fails is reported when it is needed. */
async function uncommittedPaths(checkout: CheckoutReader): Promise<string[]> {
  const lfsStore = join(tmpdir(), `campaign-lfs-${randomUUID()}`);
  const filters = harmlessFilters(await readFilters(checkout), join(lfsStore, 'config'), toRaw(lfsStore));
  const settings = ['core.hooksPath=/dev/null', `lfs.storage=${lfsStore}`, ...filters];
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=normal'];
  const status = await checkout.probe(...settings.flatMap((setting) => ['-c', setting]), 'status', ...flags);
  rmSync(lfsStore, { recursive: true, force: true });
  return toText(status)
    .split('\0')
    .filter(Boolean)
    .map((line) => line.slice('XY '.length));
}
