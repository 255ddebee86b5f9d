import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CampaignError } from '../../machines/errors.ts';
import type { Programs } from '../processes/programs.ts';
import { type RawPath, splitRecords, toText } from './raw-path.ts';
import { MODES, parseEntries, type TreeEntry } from './tree-entries.ts';

/** A commit's tree in the user's repository, or in one of its submodules. */
export interface SourceTree {
  tree: string;
  /** The folder of objects that holds it. */
  objects: string;
  /** Null for a link to a commit that `.gitmodules` does not name and the checkout does not have. */
  submodules: Map<RawPath, SourceTree | null>;
}

interface RepositoryFolders {
  gitFolder: string;
  checkout: string;
}

export const badRepository = (message: string): CampaignError => new CampaignError('BAD_REPOSITORY', message);

/** Finds a commit and its submodules on this machine. Throws `BAD_REPOSITORY` if a workspace could not be made of it. */
export async function locateTree(programs: Programs, root: string, commit: string): Promise<SourceTree> {
  const source = await locate(programs, { gitFolder: join(root, '.git'), checkout: root }, commit);
  if (!source) throw badRepository(`${root} has no commit ${commit}. Fetch it, then try again.`);
  return source;
}

async function locate(programs: Programs, folders: RepositoryFolders, commit: string): Promise<SourceTree | undefined> {
  const env = { GIT_DIR: folders.gitFolder, GIT_WORK_TREE: '/', GIT_NO_REPLACE_OBJECTS: '1', GIT_NO_LAZY_FETCH: '1' };
  const git = (...args: string[]) => programs.attempt(['git', ...args], { cwd: '/', env });
  const [found, listing] = await Promise.all([
    git('rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir', '--verify', `${commit}^{tree}`),
    git('ls-tree', '-r', '-z', '--full-tree', commit),
  ]);
  if (!found.ok || !listing.ok) return undefined;
  const [own = '', common = '', tree = ''] = found.stdout.toString().split('\n');
  const source: SourceTree = { tree, objects: join(common, 'objects'), submodules: new Map() };
  if (!listing.stdout.includes(`${MODES.submodule} commit `)) return source;

  const declared = await git(
    'config',
    '-z',
    '--blob',
    `${tree}:.gitmodules`,
    '--get-regexp',
    '^submodule\\..*\\.path$',
  );
  const names = new Map(splitRecords(declared.stdout).map(pathAndName));
  for (const link of (await parseEntries(listing.stdout)).filter(({ mode }) => mode === MODES.submodule)) {
    const name = names.get(link.path);
    const kept = name === undefined ? [] : [own, common].map((folder) => join(folder, 'modules', name));
    source.submodules.set(link.path, await locateSubmodule(programs, folders, link, kept));
  }
  return source;
}

async function locateSubmodule(
  programs: Programs,
  parent: RepositoryFolders,
  link: TreeEntry,
  keptFolders: string[],
): Promise<SourceTree | null> {
  const checkout = resolve(parent.checkout, toText(link.path));
  for (const gitFolder of [join(checkout, '.git'), ...keptFolders].filter((folder) => existsSync(folder))) {
    const source = await locate(programs, { gitFolder, checkout }, link.id);
    if (source) return source;
  }
  if (keptFolders.length === 0) return null;
  throw badRepository(
    `The submodule ${checkout} needs commit ${link.id.slice(0, 12)}, which is not on this machine. ` +
      'Run `git submodule update --init --recursive`, then try again.',
  );
}

function pathAndName(record: string): [RawPath, string] {
  const [key = '', path = ''] = record.split('\n');
  return [path, toText(key.slice('submodule.'.length, -'.path'.length))];
}
