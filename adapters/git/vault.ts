import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { nanoid } from 'nanoid';
import { createRecent } from '../../actors/host/recent.ts';
import type { Vault } from '../../actors/ports/vault.ts';
import { CampaignError } from '../../machines/errors.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { createPrograms } from '../processes/programs.ts';
import { readFiles } from './batch-read.ts';
import { findCheckoutRoot } from './checkout-root.ts';
import { importHoldout } from './holdout.ts';
import { importTree } from './imports.ts';
import { refuseLfs } from './lfs.ts';
import { graftPaths, mergeTrees } from './merge.ts';
import { mapPaced } from './pace.ts';
import { openVaultStore } from './private-store.ts';
import { isStorable, toRaw, toText } from './raw-path.ts';
import { badRepository, locateTree } from './source-tree.ts';
import { APPLICABLE, diffTrees } from './tree-diff.ts';
import { editTree, type TreeEdit } from './tree-edits.ts';
import { findEntry, listTree, MODES } from './tree-entries.ts';

const LISTED_PATHS = 300_000;
const LEAST_LISTING = 1000;

interface VaultOptions {
  /** Anywhere in the user's checkout, which is only read. */
  repo: string;
  state: string;
  /** Whether workspaces convert its files. If not, files in Git LFS are refused. */
  converts?: boolean;
}

export function createVault({ repo, state, converts = false }: VaultOptions): Vault {
  const programs = createPrograms();
  const vault = openVaultStore(state, programs);
  const checkoutRoot = (): string => {
    const root = findCheckoutRoot(repo);
    if (!root) throw badRepository(`${repo} is not in a Git checkout. Name one with --repo.`);
    return root;
  };
  const filesOf = async (tree: string, ...flags: string[]) =>
    (await listTree(vault, tree, ...flags)).filter(({ mode }) => mode !== MODES.submodule);

  /** The user may have pruned a commit since it was imported. */
  async function treeOf(commit: string): Promise<string> {
    const note = join(vault.folder, 'imported', `commit-${encodeURIComponent(commit)}`);
    const known = diskFiles.read(note);
    const source = await locateTree(programs, checkoutRoot(), commit).catch((error) => known || Promise.reject(error));
    if (typeof source === 'string') return source;
    await importTree(vault, source);
    if (known !== source.tree) diskFiles.write(note, source.tree);
    return source.tree;
  }

  async function importCommit(commit: string): ReturnType<Vault['importCommit']> {
    const tree = await treeOf(commit);
    const files = await filesOf(tree, '-l');
    if (!converts && files.some(({ path }) => path.endsWith('.gitattributes'))) await refuseLfs(vault, tree);
    return { tree, files: files.length, bytes: files.reduce((sum, { bytes }) => sum + bytes, 0) };
  }

  const imports = createRecent<Awaited<ReturnType<typeof importCommit>>>();
  const listings = createRecent<string[]>(LISTED_PATHS, ({ length }) => Math.max(length, LEAST_LISTING));
  const list = async (tree: string) => mapPaced(await filesOf(tree), ({ path }) => toText(path));
  return {
    importCommit: (commit) => imports([commit], () => importCommit(commit)),
    importHoldout: async (folder, base) => importHoldout({ vault, programs, root: checkoutRoot() }, folder, base),
    async amend(tree, files) {
      const edits = Object.entries(files).map(toEdit);
      return editTree(vault, tree, [...edits.filter(isRemoval), ...edits.filter((edit) => !isRemoval(edit))]);
    },
    list: async (tree) => [...(await listings([tree], () => list(tree)))],
    async read(tree, path) {
      if (!isStorable(path)) return undefined;
      const entry = await findEntry(vault, tree, path);
      if (!entry || entry.mode === MODES.folder || entry.mode === MODES.submodule) return undefined;
      return vault.recall(['cat-file', 'blob', entry.id]);
    },
    readFiles: (tree, paths, largest) => readFiles(vault, tree, paths, largest),
    modeOf: async (tree, path) => (await findEntry(vault, tree, path))?.mode,
    diff: (from, to) => diffTrees(vault, from, to),
    merge: (...trees) => mergeTrees(vault, ...trees),
    graft: (...args) => graftPaths(vault, ...args),
    async writePatch(from, to, path) {
      // Two squads can arrive at the same tree, and write its patch at the same time.
      const draft = `${resolve(path)}.${nanoid(8)}.draft`;
      mkdirSync(dirname(draft), { recursive: true });
      await vault.git(['diff-tree', ...APPLICABLE, `--output=${draft}`, from, to]);
      renameSync(draft, path);
    },
  };
}

const isRemoval = (edit: TreeEdit): boolean => 'remove' in edit;

function toEdit([name, file]: [string, { bytes: Uint8Array; executable: boolean } | null]): TreeEdit {
  if (!isStorable(name)) {
    throw new CampaignError(
      'BAD_INPUT',
      `Git cannot store ${JSON.stringify(name)}. Give a path inside the repository.`,
    );
  }
  const path = toRaw(name);
  if (!file) return { path, remove: true };
  return { path, mode: file.executable ? MODES.executable : MODES.file, read: () => file.bytes };
}
