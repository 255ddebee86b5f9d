import { copyFileSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { GitConfig } from '../git/config.ts';
import { formatConfig } from '../git/config.ts';
import { writeGitFolder } from '../git/git-folder.ts';
import type { HistoryView } from '../git/history/history.ts';
import { OWN_BRANCH } from '../git/history/refs.ts';
import { looseFile } from '../git/objects.ts';
import type { PrivateStore } from '../git/private-store.ts';
import { type RawPath, toBytes, toRaw, toText } from '../git/raw-path.ts';
import type { Checkout } from './checkouts.ts';
import type { Input } from './layout-trees.ts';
import { ownCommit } from './own-commits.ts';
import { removePath } from './removal.ts';
import { replayFilter } from './replay-filter.ts';
import { inSlot, type Slot, type Tools, trustIndex } from './slot.ts';
import type { View } from './stack-view.ts';

const CONFIG = '[core]\nbare = false\nlogAllRefUpdates = true\n[commit]\ngpgSign = false\n[tag]\ngpgSign = false\n';

export interface OwnRepository {
  head: Input;
  /** What is laid out. Whatever differs from the last commit shows as uncommitted. */
  files: string;
  /** A further commit, on top of the input's. */
  committed?: Checkout;
  /** It is made even if it changes nothing. */
  emptyCommit?: boolean;
  message?: string;
  /** Nothing that is made there reaches an agent, so branches stand at their true tips. */
  isScoring?: boolean;
  /** Where its occupant finds the workspace, if not where it is. */
  shownAt?: string;
  /** Shows the files, if the slot has only some of them. */
  view?: View;
}

const historyOf = ({ head, isScoring }: OwnRepository): HistoryView | undefined =>
  head.clone?.history[isScoring ? 'forScoring' : 'forAgents'];

/** The folders of objects that it borrows from. */
export const borrowedBy = (own: OwnRepository): string[] => [own.head.objects, ...(historyOf(own)?.objects ?? [])];

/** Gives a workspace a new `.git`. */
export async function writeOwnRepository(
  { vault, programs }: Tools,
  slot: Slot,
  own: OwnRepository,
  signal: AbortSignal,
): Promise<void> {
  const { head, files, committed, shownAt = slot.work, view } = own;
  const folder = join(slot.work, '.git');
  const { commit: ownObject, head: commit } = ownCommit(head.clone?.history.base, head, committed?.tree, own);
  const branch = `refs/heads/${head.clone ? OWN_BRANCH : 'main'}`;
  const conversions = conversionsOf(join(shownAt, '.git'), own);
  await removePath(programs, slot.work, '.git');
  writeGitFolder(folder, {
    sampleId: commit,
    config: CONFIG + formatConfig([...(head.clone?.config ?? []), ...conversions.config]),
    files: {
      ...Object.fromEntries([
        ...(ownObject ? [looseFile(ownObject)] : []),
        ...cloneFiles(own).map(([name, text]) => [name, toBytes(text)]),
      ]),
      ...conversions.files,
      HEAD: `ref: ${branch}\n`,
      [branch]: `${commit}\n`,
      'objects/info/alternates': `${borrowedBy(own).join('\n')}\n`,
      'info/exclude': readFileSync(slot.excludes),
    },
  });
  if (committed && committed.tree !== head.tree) await copyCandidate(vault, folder, { head, committed }, signal);
  // Either way the index keeps what is known of each file, so the occupant's first `git status` reads none of them.
  const { tree, isConverted } = committed ?? head;
  const index = join(folder, 'index');
  if (files === tree) copyFileSync(slot.index, index);
  else {
    trustIndex(slot);
    await vault.git(['read-tree', '--reset', `--index-output=${index}`, tree], inSlot(slot, signal));
  }
  // Converted files are the exception, and `git diff-index` would take them for changed.
  if (isConverted) {
    const env = { GIT_DIR: folder, ...asVariables(conversionsOf(folder, own).config) };
    await (view?.tools.vault ?? vault).git(['update-index', '-q', '--refresh'], { cwd: slot.work, env, signal });
  }
  // From here on files can change again, so Git must reread those of this same second.
  utimesSync(slot.index, new Date(), new Date());
}

/** These outrank the `config` file, whose paths may be those of the sandbox. */
const asVariables = (config: GitConfig): Record<string, string> =>
  Object.fromEntries([
    ['GIT_CONFIG_COUNT', `${config.length}`],
    ...config.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, toText(key)],
      [`GIT_CONFIG_VALUE_${index}`, toText(value ?? 'true')],
    ]),
  ]);

function conversionsOf(
  folder: string,
  { head, committed }: OwnRepository,
): { config: GitConfig; files: Record<string, string | Uint8Array> } {
  if (!head.clone) return { config: [], files: {} };
  const { lineEndings, filters, globalAttributes, localAttributes } = head.clone.origin.settings;
  const replay = replayFilter(folder, filters, [...(committed?.filtered ?? []), ...head.filtered]);
  return {
    config: [...lineEndings, ['core.attributesFile', toRaw(join(folder, 'attributes'))], ...replay.config],
    files: { attributes: toBytes(globalAttributes), 'info/attributes': toBytes(localAttributes), ...replay.files },
  };
}

function cloneFiles(own: OwnRepository): [string, RawPath][] {
  const view = historyOf(own);
  if (!own.head.clone || !view) return [];
  const { shallow } = own.head.clone.history;
  return Object.entries({
    'packed-refs': view.packedRefs,
    ...Object.fromEntries(view.symbolic.map(([name, target]) => [toText(name), `ref: ${target}\n`])),
    ...(shallow.length > 0 && { shallow: `${shallow.join('\n')}\n` }),
  });
}

/** Into the workspace's own `.git`, which no later occupant gets. */
async function copyCandidate(
  vault: PrivateStore,
  folder: string,
  { head, committed }: { head: Input; committed: Checkout },
  signal: AbortSignal,
): Promise<void> {
  const formsOf = ({ tree, files, filtered }: Checkout) => (filtered.length > 0 ? [tree, files] : [tree]);
  await vault.git(['-c', 'core.fsync=none', 'pack-objects', '-q', '--revs', join(folder, 'objects/pack/pack')], {
    input: [...formsOf(committed), ...formsOf(head).map((tree) => `^${tree}`), ''].join('\n'),
    signal,
  });
}
