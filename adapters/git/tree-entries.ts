import type { ProgramOptions } from '../processes/programs.ts';
import { mapPaced } from './pace.ts';
import type { PrivateStore } from './private-store.ts';
import { type RawPath, splitRecords } from './raw-path.ts';

export const MODES = { file: '100644', executable: '100755', link: '120000', folder: '040000', submodule: '160000' };

const ENTRY = /^(\d+) \w+ (\w+) *([^\t]*)\t(.*)$/s;

export interface TreeEntry {
  mode: string;
  id: string;
  path: RawPath;
  /** Zero unless the listing was made with `-l`. */
  bytes: number;
}

export const listTree = async (store: PrivateStore, tree: string, ...flags: string[]): Promise<TreeEntry[]> =>
  parseEntries(await store.recall(['ls-tree', '-r', '-z', ...flags, tree]));

export async function findEntry(store: PrivateStore, tree: string, path: string): Promise<TreeEntry | undefined> {
  return (await parseEntries(await store.recall(['ls-tree', '-z', tree, '--', path])))[0];
}

/** Reads the output of `git ls-tree -z`. */
export const parseEntries = (listing: Buffer): Promise<TreeEntry[]> =>
  mapPaced(splitRecords(listing), (record) => {
    const [, mode = '', id = '', size, path = ''] = ENTRY.exec(record) ?? [];
    return { mode, id, path, bytes: Number(size) || 0 };
  });

/** The paths that differ, as they are in `to`. A mode or an id of zeros stands for no file. */
export async function changedEntries(
  store: PrivateStore,
  from: string,
  to: string,
  options?: ProgramOptions,
  ...flags: string[]
): Promise<(Omit<TreeEntry, 'bytes'> & { oldId: string })[]> {
  if (from === to) return [];
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--raw', ...flags, from, to];
  const records = splitRecords(await (options ? store.git(args, options) : store.recall(args)));
  return records.flatMap((record, index) => {
    const [, mode = '', oldId = '', id = ''] = record.split(' ');
    return index % 2 === 0 ? { path: records[index + 1] ?? '', mode, id, oldId } : [];
  });
}
