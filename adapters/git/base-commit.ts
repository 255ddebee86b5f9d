import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { diskFiles } from '../disk/disk-files.ts';
import type { ProgramOptions } from '../processes/programs.ts';
import { linesIn } from './checkout-reader.ts';
import { borrowing, type PrivateStore } from './private-store.ts';
import { quote, toRaw } from './raw-path.ts';
import type { UserGit } from './user-git.ts';

/** More than an amend or an everyday rebase rewrites. */
const KEPT_COMMITS = 100;
const UNPACK_TIMEOUT_MS = 600_000;

/** Keeps the base and the commits before it as they are, where the copy of the history does not. */
export async function keepRecentCommits(vault: PrivateStore, objects: string, base: string): Promise<void> {
  const lent = withShallow(borrowing(objects), join(objects, '../shallow'));
  const listing = [
    'rev-list',
    '--objects',
    '--missing=allow-any',
    `--max-count=${KEPT_COMMITS}`,
    base,
    `^${base}^{tree}`,
  ];
  const input = await vault.git(listing, lent);
  await vault.git(['pack-objects', '-q', 'objects/pack/pack'], { ...lent, input });
}

/** Gives the user's repository back a base that it has pruned, with all that leads to it. Returns why it could not. */
export async function restoreCommit(git: UserGit, vault: PrivateStore, commit: string): Promise<string | undefined> {
  const [objects, tips] = await Promise.all([
    git.ask('rev-parse', '--path-format=absolute', '--git-path', 'objects'),
    git.ask('rev-list', '--no-walk', '--all'),
  ]);
  const copies = historyCopies(vault);
  const keptShallow = join(copies[0] ?? vault.folder, 'shallow');
  const sources = [objects, ...copies.map((copy) => join(copy, 'objects'))];
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: sources.map((path) => quote(toRaw(path))).join(delimiter) };
  const input = [commit, ...linesIn(tips).map((tip) => `^${tip}`), ''].join('\n');
  const options = { ...withShallow({ env }, keptShallow), input };
  const pack = await vault.attempt(['pack-objects', '-q', '--revs', '--stdout'], options);
  if (!pack.ok) return pack.stderr.trim();

  // Pruning also forgets where a shallow clone ended, and a commit whose parent is simply missing would break `git log`.
  const restored = linesIn(await vault.line(['rev-list', '--stdin'], options));
  const shallowPath = join(dirname(objects), 'shallow');
  const shallow = linesIn(diskFiles.read(shallowPath) ?? '');
  const ends = linesIn(diskFiles.read(keptShallow) ?? '').filter(
    (id) => restored.includes(id) && !shallow.includes(id),
  );
  if (ends.length > 0) diskFiles.writeDurably(shallowPath, [...shallow, ...ends, ''].join('\n'));
  // As one pack, so that a kill cannot leave the commit without its history.
  const stored = await git.bounded(['index-pack', '--stdin'], { input: pack.stdout, timeoutMs: UNPACK_TIMEOUT_MS });
  return 'failure' in stored ? stored.failure : undefined;
}

function historyCopies(vault: PrivateStore): string[] {
  const inside = (folder: string): string[] => diskFiles.list(folder).map((name) => join(folder, name));
  return inside(join(vault.folder, '../origins'))
    .flatMap((origin) => inside(join(origin, 'histories')))
    .map((history) => join(history, 'ancestry'))
    .filter((folder) => existsSync(folder));
}

const withShallow = ({ env }: ProgramOptions, path: string): ProgramOptions => ({
  env: { ...env, ...(existsSync(path) && { GIT_SHALLOW_FILE: path }) },
});
