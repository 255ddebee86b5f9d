import { copyFileSync, existsSync, mkdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { ChangesRequest, TakenChanges } from '../../actors/ports/repository.ts';
import { styled, styleOf } from '../../machines/messages/style.ts';
import { isWithin } from '../../machines/paths.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { realPath } from '../disk/real-path.ts';
import type { Programs } from '../processes/programs.ts';
import { type CheckoutReader, openCheckoutReader, recordsIn } from './checkout-reader.ts';
import { commitTree } from './checkpoint.ts';
import { harmlessFilters, readFilters } from './filters.ts';
import { splitRecords, toBytes, toText } from './raw-path.ts';
import { recentMessages } from './recent-messages.ts';
import { badRepository } from './source-tree.ts';
import { openUserGit, runBounded } from './user-git.ts';

const TIMEOUT_MS = 600_000;

interface ChangesTools {
  programs: Programs;
  root: string;
  state: string;
  signTimeoutMs: number;
}

const ownFile = (state: string, name: string): string => join(state, STATE_FOLDER.git.key('changes', name));

/** Commits what `git add --all` would stage, through an index of its own. Only objects are written to the repository. */
export async function commitChanges(
  tools: ChangesTools,
  { parent, earlier, without }: ChangesRequest,
): Promise<TakenChanges> {
  const { programs, root, state, signTimeoutMs } = tools;
  const [checkout, git] = [openCheckoutReader(programs, root), openUserGit(root)];
  if (await checkout.ask('ls-files', '--unmerged'))
    throw badRepository(
      '--with-changes cannot take files with unresolved conflicts. Resolve them, and "git add" them.',
    );
  const { tree, skipped } = await writeWorkingTree(tools, checkout, without);
  const paths = recordsIn(await checkout.ask('diff-tree', '-r', '-z', '--name-only', parent, tree)).map(toText);
  if (paths.length === 0) return { commit: parent, paths, skipped };
  const known = earlier && (await git.probe('rev-parse', `${earlier}^`, `${earlier}^{tree}`));
  if (earlier && known === `${parent}\n${tree}`) return { commit: earlier, paths, skipped };

  const style = styleOf(await recentMessages((args) => git.probe(...args), parent));
  const subject = styled(style, 'Add work in progress', { type: 'chore', paths });
  const message = `${subject}\n\nThe uncommitted changes that the campaign started from.\n`;
  const made = await commitTree(git, { parent, tree, message }, signTimeoutMs);
  if ('pending' in made) throw badRepository(made.pending.replace(/resume\.$/, 'try again.'));
  const input = `${made.commit}\n^${parent}\n`;
  const pack = await programs.run(['git', 'pack-objects', '-q', '--revs', '--stdout'], {
    cwd: root,
    env: checkout.env,
    input,
  });
  diskFiles.writeDurably(ownFile(state, `${made.commit}.pack`), pack);
  return { commit: made.commit, paths, skipped };
}

/** No ref holds that commit before the first checkpoint, so `git gc` may have taken it. */
export async function restoreChanges(
  { root, state }: Pick<ChangesTools, 'root' | 'state'>,
  commit: string,
  parent: string,
): Promise<void> {
  const git = openUserGit(root);
  const has = (id: string) => git.probe('rev-parse', '--verify', '-q', `${id}^{commit}`);
  // Where the parent is gone too, the checkpoint puts both back.
  if ((await has(commit)) || !(await has(parent))) return;
  const input = diskFiles.readBytes(ownFile(state, `${commit}.pack`));
  // As one pack, so that a kill cannot leave the commit without its files.
  if (input) await git.bounded(['index-pack', '--stdin'], { input, timeoutMs: TIMEOUT_MS });
}

async function writeWorkingTree(
  { programs, root, state }: ChangesTools,
  checkout: CheckoutReader,
  without: string[],
): Promise<{ tree: string; skipped: string[] }> {
  const index = ownFile(state, 'index');
  const env = { ...checkout.env, GIT_INDEX_FILE: index };
  const settings = (await settingsOf(checkout, state)).flatMap((setting) => ['-c', setting]);
  async function git(args: string[], input?: Uint8Array): Promise<string> {
    const result = await runBounded(root, [...settings, ...args], { env, input, timeoutMs: TIMEOUT_MS }, undefined);
    if ('output' in result) return result.output;
    throw badRepository(`--with-changes could not take your work. Mend this, then try again: ${result.failure}`);
  }
  mkdirSync(join(index, '..'), { recursive: true });
  for (const path of [index, `${index}.lock`]) rmSync(path, { force: true });
  const theirs = await openUserGit(root).ask('rev-parse', '--path-format=absolute', '--git-path', 'index');
  if (existsSync(theirs)) {
    const written = Math.floor(statSync(theirs).mtimeMs / 1000);
    copyFileSync(theirs, index);
    // Git reads a file again only if it is no older than the index, so a newer copy would hide an edit.
    utimesSync(index, written, written);
  }
  await git(['add', '--update', '--sparse']);
  const listing = ['git', '-c', 'core.fsmonitor=false', 'ls-files', '-z', '--others', '--exclude-standard'];
  const untracked = splitRecords(await programs.run(listing, { cwd: root, env }));
  const hidden = without.map(realPath).flatMap((path) => (isWithin(path, root) ? relative(root, path) : []));
  // A name that ends in a slash is a repository of its own.
  const isLeftOut = (path: string): boolean =>
    path.endsWith('/') || hidden.some((place) => isWithin(toText(path), place));
  const added = untracked.flatMap((path) => (isLeftOut(path) ? [] : `${path}\0`));
  await git(['update-index', '--add', '--replace', '-z', '--stdin'], toBytes(added.join('')));
  const tree = await git(['write-tree']);
  rmSync(index);
  return { tree, skipped: untracked.filter((path) => path.endsWith('/')).map(toText) };
}

/** A filter that fails must not let a secret through. One that writes into the repository is refused later. */
async function settingsOf(checkout: CheckoutReader, state: string): Promise<string[]> {
  const filters = await readFilters(checkout);
  const storage = (await checkout.probe('config', 'lfs.storage')).trim() || 'lfs';
  return [
    'core.splitIndex=false',
    'core.safecrlf=false',
    ...filters.flatMap(({ name, clean, process }) =>
      process || (clean && clean !== 'cat') ? `filter.${toText(name)}.required=true` : [],
    ),
    ...harmlessFilters(filters, ownFile(state, 'lfs-config'), storage),
  ];
}
