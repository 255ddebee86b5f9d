import { digest } from '../../../actors/records/hash.ts';

const MODE = '100644';

/** Trees as texts by path. `put` and `filesOf` are for the simulation, and the rest is the port. */
export function createMemoryVault(disk, treeOfCommit) {
  const trees = new Map();

  function put(files) {
    const entries = Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
    const tree = digest(entries).slice(0, 40);
    trees.set(tree, Object.fromEntries(entries));
    return tree;
  }

  function filesOf(tree) {
    if (!trees.has(tree)) throw new Error(`The vault has no tree ${tree}.`);
    return trees.get(tree);
  }

  const has = (tree, path) => Object.hasOwn(filesOf(tree), path);
  const changesBetween = (from, to) => changesOf(filesOf(from), filesOf(to));

  return {
    put,
    filesOf,
    async importCommit(commit) {
      const tree = treeOfCommit(commit);
      const texts = Object.values(filesOf(tree));
      return { tree, files: texts.length, bytes: texts.join('').length };
    },
    async amend(tree, changes) {
      const files = { ...filesOf(tree) };
      for (const [path, file] of Object.entries(changes)) {
        if (file) files[path] = Buffer.from(file.bytes).toString();
        else delete files[path];
      }
      return put(files);
    },
    list: async (tree) => Object.keys(filesOf(tree)),
    read: async (tree, path) => (has(tree, path) ? Buffer.from(filesOf(tree)[path]) : undefined),
    readFiles: async (tree, paths) =>
      paths
        .filter((path) => has(tree, path))
        .map((path) => ({ path, bytes: Buffer.from(filesOf(tree)[path]), executable: false })),
    modeOf: async (tree, path) => (has(tree, path) ? MODE : undefined),
    diff: async (from, to) =>
      changesBetween(from, to).map(({ path, kind, added, removed }) => ({
        path,
        kind,
        opaque: false,
        addedLines: added,
        removedCount: removed.length,
      })),
    writePatch: async (from, to, path) => disk.write(path, changesBetween(from, to).map(patchOf).join('')),
  };
}

function changesOf(before, after) {
  const linesOf = (text = '') => text.split('\n').filter(Boolean);
  const lacking = (text, other) => linesOf(text).filter((line) => !linesOf(other).includes(line));
  return Object.keys({ ...before, ...after })
    .filter((path) => before[path] !== after[path])
    .map((path) => ({
      path,
      kind: path in before ? (path in after ? 'modified' : 'deleted') : 'added',
      added: lacking(after[path], before[path]),
      removed: lacking(before[path], after[path]),
    }));
}

const patchOf = ({ path, added, removed }) =>
  [
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1,${removed.length} +1,${added.length} @@\n`,
    ...removed.map((line) => `-${line}\n`),
    ...added.map((line) => `+${line}\n`),
  ].join('');
