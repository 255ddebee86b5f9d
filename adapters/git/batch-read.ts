import type { Vault } from '../../actors/ports/vault.ts';
import type { PrivateStore } from './private-store.ts';
import { toRaw, toText } from './raw-path.ts';
import { MODES, parseEntries } from './tree-entries.ts';

const MOST_ARGUMENTS = 200;

/** Two Git processes, however many files. */
export async function readFiles(
  store: PrivateStore,
  tree: string,
  paths: string[],
  largest = Number.POSITIVE_INFINITY,
): ReturnType<Vault['readFiles']> {
  if (paths.length === 0) return [];
  const wanted = new Set(paths.map(toRaw));
  const named = paths.length <= MOST_ARGUMENTS ? paths : [];
  const entries = (await parseEntries(await store.recall(['ls-tree', '-r', '-z', '-l', tree, '--', ...named]))).filter(
    ({ path, mode, bytes }) => wanted.has(path) && [MODES.file, MODES.executable].includes(mode) && bytes <= largest,
  );
  if (entries.length === 0) return [];
  const output = await store.recall(['cat-file', '--batch'], entries.map(({ id }) => `${id}\n`).join(''));
  let end = -1;
  return entries.map(({ path, mode, bytes }) => {
    const start = output.indexOf('\n', end + 1) + 1;
    end = start + bytes;
    return { path: toText(path), bytes: output.subarray(start, end), executable: mode === MODES.executable };
  });
}
