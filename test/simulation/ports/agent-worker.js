import { captureCandidate } from '../../../adapters/worker/capture.ts';

const TOKENS = { tokens: 8000, contextTokens: 8000 };

/** The agents' half of the worker. `conductOf` says what the model does with an order. */
export function createAgentWorker({ clock, jobs, vault, history, conductOf }) {
  const listeners = new Map();
  const workspaces = new Map();
  const frozenOf = async (order) => order.capture && freeze(vault, order, workspaces.get(order.key));

  function start(order) {
    const { outcome, ms, msAfterWarning, files, facts = [], factsIfCut = [], fault } = conductOf(order);
    const startedAt = clock.now();
    workspaces.set(order.key, files ?? (order.layout && vault.filesOf(order.layout.tree)));
    async function finish() {
      const finishedAt = clock.now();
      const isLate = finishedAt >= startedAt + order.timeoutMs;
      (isLate ? factsIfCut : facts).forEach(history.add);
      const ending = isLate ? { status: 'timeout' } : outcome;
      return { ...ending, ...TOKENS, finishedAt, stderr: '', frozen: await frozenOf(order) };
    }
    history.fault(fault);
    const job = jobs.start(order.key, Math.min(ms, order.timeoutMs), finish, () => {
      history.fault('call: cut');
      factsIfCut.forEach(history.add);
    });
    listeners.set(order.warning, () => msAfterWarning && job.finishWithin(msAfterWarning));
    return job;
  }

  const watch = (job) => job && { startedAt: job.startedAt, hasFinished: job.hasFinished, wait: job.wait };

  return {
    async runAgent(order, signal) {
      signal.throwIfAborted();
      return watch(start(order));
    },
    findAgent: async ({ key }) => watch(jobs.find(key)),
    async endAgent({ key }) {
      jobs.end(key);
      return watch(jobs.find(key));
    },
    salvage: async (order) => (workspaces.has(order.key) ? frozenOf(order) : undefined),
    async warn(warning, text) {
      if (text !== null) listeners.get(warning)?.();
    },
  };
}

/** The real capture, on a workspace that holds these files. */
function freeze(vault, { key, layout, capture }, files) {
  const input = vault.filesOf(layout.input);
  const pool = {
    find: () => ({ path: key }),
    changedPaths: async () =>
      Object.keys(files)
        .filter((path) => files[path] !== input[path])
        .map((path) => ({ path, bytes: files[path].length })),
    freeze: async (_, paths) =>
      vault.put({ ...input, ...Object.fromEntries(paths.map((path) => [path, files[path]])) }),
    ignoredPaths: async () => [],
  };
  return captureCandidate({ workspaces: pool, vault }, key, layout.input, capture);
}
