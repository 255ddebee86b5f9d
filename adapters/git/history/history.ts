import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { toCampaignError } from '../../../machines/errors.ts';
import { standInMessage, styleOf } from '../../../machines/messages/style.ts';
import { diskFiles } from '../../disk/disk-files.ts';
import type { Programs } from '../../processes/programs.ts';
import { keepRecentCommits } from '../base-commit.ts';
import { readObjects } from '../objects.ts';
import { borrowing, openPrivateStore, type PrivateStore } from '../private-store.ts';
import type { RawPath } from '../raw-path.ts';
import { recentMessages } from '../recent-messages.ts';
import { flatten, type HistoryPart } from './flatten.ts';
import type { Refs } from './refs.ts';
import { createSifter, type Sieve } from './sifting.ts';

/** What one kind of workspace has of the user's repository. */
export interface HistoryView {
  packedRefs: RawPath;
  symbolic: Refs['symbolic'];
  /** The folders to borrow objects from. */
  objects: string[];
}

export interface History {
  /** `standIn` is the message of the commits that a workspace makes on top of it. */
  base: { commit: string; tree: string; time: number; standIn?: string };
  /** The commits at which a shallow clone ends. */
  shallow: string[];
  /** Holds nothing that the base does not lead to. */
  forAgents: HistoryView;
  /** Has each branch at its tip. */
  forScoring: HistoryView;
}

export interface HistorySource extends Sieve {
  base: string;
  refs: Refs;
  /** Old commits may hold what is held out now. */
  hidesFiles: boolean;
}

/** Copies the history into `folder`, which it replaces. */
export async function importHistory(programs: Programs, folder: string, source: HistorySource): Promise<History> {
  const { base, refs, objects, tree, hidesFiles } = source;
  const shallow = diskFiles.read(join(objects, '../shallow')) ?? '';
  const openPart = (name: string, revisions: string[]): HistoryPart => {
    const store = openPrivateStore(join(folder, name), programs);
    rmSync(store.folder, { recursive: true, force: true });
    store.create(base);
    if (shallow) diskFiles.write(join(store.folder, 'shallow'), shallow);
    return { store, revisions };
  };
  const tags = refs.tags.map(({ id }) => id);
  const tips = refs.branches.filter(({ tip, fork }) => tip !== fork).map(({ tip }) => tip);
  const openParts = (): HistoryPart[] => [
    openPart('ancestry', [base, ...tags]),
    ...(tips.length > 0 ? [openPart('ahead', [...tips, `^${base}`])] : []),
  ];
  let parts = openParts();
  const isWhole = !hidesFiles && (await copyWhole(parts, [objects, join(source.vault.folder, 'objects')]));
  if (!isWhole) {
    parts = openParts();
    await keepRecentCommits(source.vault, objects, base);
  }
  const newIds = isWhole ? undefined : await flatten(parts, { objects, tags, tree, ownTreeOf: branchTrees(source) });
  const renamed = (id: string): string => (newIds ? (newIds.get(id) ?? '') : id);

  const viewOf = (end: 'fork' | 'tip', seen: HistoryPart[]): HistoryView => {
    const shown = [...refs.tags, ...refs.branches.map((branch) => ({ name: branch.name, id: branch[end] }))].filter(
      ({ id }) => id,
    );
    return {
      packedRefs: shown.map(({ name, id }) => `${renamed(id)} ${name}\n`).join(''),
      symbolic: refs.symbolic.filter(([, target]) => shown.some(({ name }) => name === target)),
      objects: seen.map(({ store }) => join(store.folder, 'objects')),
    };
  };
  const commit = renamed(base);
  const ancestry = openPrivateStore(join(folder, 'ancestry'), programs);
  const style = styleOf(await recentMessages(async (args) => `${(await ancestry.attempt(args)).stdout}`, commit));
  return {
    base: { commit, tree, time: await timeOf(ancestry, commit), standIn: standInMessage(style) },
    shallow: shallow.split('\n').map(renamed).filter(Boolean),
    forAgents: viewOf('fork', parts.slice(0, 1)),
    forScoring: viewOf('tip', parts),
  };
}

/** Gates compare with where a branch stands or forks, so those commits keep what files they may. */
function branchTrees(source: HistorySource) {
  const { vault, base, refs, tree } = source;
  const ends = new Set(refs.branches.flatMap(({ tip, fork }) => [tip, fork]).filter((commit) => commit !== base));
  const sift = createSifter(source);
  async function copySifted(commit: string, store: PrivateStore): Promise<string> {
    const own = await sift(commit);
    if (own === tree) return tree;
    const input = `${own}\n^${tree}\n`;
    await store.git(['pack-objects', '-q', '--revs', 'objects/pack/pack'], {
      ...borrowing(join(vault.folder, 'objects')),
      input,
    });
    return own;
  }
  return (commit: string, store: PrivateStore) => (ends.has(commit) ? copySifted(commit, store) : undefined);
}

/**
 * False for a partial clone that lacks old files. A private store knows no remote, so nothing is fetched. What the user
 * has loose comes from the vault's pack, which saves compressing it again.
 */
async function copyWhole(parts: HistoryPart[], sources: string[]): Promise<boolean> {
  for (const { store, revisions } of parts) {
    const { ok, stderr } = await store.attempt(
      ['pack-objects', '-q', '--revs', '--delta-base-offset', 'objects/pack/pack'],
      {
        ...borrowing(...sources),
        input: `${revisions.join('\n')}\n`,
      },
    );
    if (ok) continue;
    const failure = toCampaignError(new Error(stderr.trim()));
    if (failure.code === 'STORAGE_FAILED') throw failure;
    return false;
  }
  return true;
}

async function timeOf(store: PrivateStore, commit: string): Promise<number> {
  const [object] = await readObjects(store, [commit]);
  return Number(/^committer .*> (\d+)/m.exec(Buffer.from(object?.body ?? []).toString())?.[1] ?? 0);
}
