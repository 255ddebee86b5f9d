import { digest } from '../../../actors/records/hash.ts';

export const ROOT = '/simulated/repository';
const BASE = '0'.repeat(40);

/** `treeOf` is for the vault, and the rest is the port. */
export function createMemoryRepository(vault, baseFiles, history) {
  const trees = new Map([[BASE, vault.put(baseFiles)]]);
  const requests = new Set();
  return {
    treeOf: (commit) => trees.get(commit),
    inspect: async () => ({ root: ROOT, gitFolder: `${ROOT}/.git`, head: BASE, changes: [], notes: [] }),
    commitChanges: async ({ parent }) => ({ commit: parent, paths: [], skipped: [] }),
    restoreChanges: async () => {},
    mark: async () => {},
    recentMessages: async () => [],
    currentBranch: async () => undefined,
    takenRefs: async () => [],
    obstaclesTo: async () => [],
    claimRefs: async () => [],
    checkoutFiles: async () => Object.keys(vault.filesOf(trees.get(BASE))),
    ignoredAmong: async () => [],
    ignoredPaths: async () => [],
    async checkpoint({ parent, tree, message }) {
      const request = digest([parent, tree, message]);
      const commit = tree === null ? parent : request.slice(0, 40);
      trees.set(commit, tree ?? trees.get(parent));
      if (!requests.has(request)) history.add({ type: 'committed', tree: trees.get(commit) });
      requests.add(request);
      return { commit };
    },
  };
}
