import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { armIn, callsIn, placesIn } from '../surroundings.js';
import { interrupt } from './interrupt.js';

const HALF_WAY = { at: { round: 'generate' } };
const ROUND = {
  prompt: 'Name a large number.',
  // A round keeps the hash of each installed program that its fitness names, so this names none.
  fitness: '. ./test/rate.sh',
  name: 'state',
  extension: 'txt',
};
const CONFIG = {
  goal: 'Lower the score',
  metric_cmd: 'cat score.txt',
  guard_cmd: 'sh test/check.sh keep',
  metric_direction: 'lower',
  scope_files: ['score.txt'],
  max_iterations: 4,
};

/** `start(api, root, jobs)` gives a run whose round is stopped half way. */
const stoppedInItsRound = (start, facts = {}) => ({
  async runUndisturbed({ api }, root) {
    await start(api, root).result;
    return { calls: callsIn(root) };
  },
  async leaveUnfinished({ api }, root) {
    await interrupt(api, root, HALF_WAY, (jobs) => start(api, root, jobs));
    return facts;
  },
});

async function initLedger({ api }, root) {
  const { repo, state } = placesIn(root);
  await api.optimizeInit({ runDir: state, root: repo, config: CONFIG });
}

export const otherMakers = {
  arm: {
    kind: 'arm',
    async runUndisturbed({ api }, root) {
      await api.startArm(armIn(root)).result;
      return { calls: callsIn(root) };
    },
    async leaveUnfinished({ api }, root) {
      const options = armIn(root);
      const stopIn = ({ signal }) =>
        new Promise((resolve) => {
          signal.addEventListener('abort', () => resolve({}));
          arm.stop();
        });
      const arm = api.startArm({ ...options, run: (turn) => (turn.generation < 2 ? options.run(turn) : stopIn(turn)) });
      await arm.result;
    },
  },

  'lone-round': {
    kind: 'lone-round',
    story: 'lone',
    ...stoppedInItsRound(
      (api, root, jobs) => api.startRound({ ...ROUND, work: root, cwd: placesIn(root).repo, ports: { jobs } }),
      { options: ROUND },
    ),
  },

  optimizer: {
    kind: 'optimizer',
    story: 'numeric',
    prepare: initLedger,
    ...stoppedInItsRound((api, root, jobs) =>
      api.startOptimizer({ runDir: placesIn(root).state, sandbox: false, ports: { jobs } }),
    ),
  },

  ledger: {
    kind: 'ledger',
    prepare: initLedger,
    async leaveUnfinished({ api }, root) {
      const { repo, state: runDir } = placesIn(root);
      for (const score of [90, 95, 70]) {
        await api.optimizeBegin({ runDir, hypothesis: `Try ${score}` });
        writeFileSync(join(repo, 'score.txt'), `${score}\n`);
        if (score !== 70) await api.optimizeFinish({ runDir, measure: true });
      }
      return { config: CONFIG };
    },
  },
};
