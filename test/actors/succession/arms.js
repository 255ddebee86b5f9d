import { basename, dirname } from 'node:path';
import { createActor, fromPromise, toPromise } from 'xstate';
import { readFrontier } from '../../../actors/succession/frontier-files.ts';
import { readQueue } from '../../../actors/succession/queue-file.ts';
import { createSuccessionActor } from '../../../actors/succession/succession-actor.ts';

export const ARM = 'parser/pratt';

const effects = { task: (work) => fromPromise(({ input }) => work(input)) };

export const passing = (passed, rest) => ({ step: 6, passed, metric: null, ...rest });

export const runOf = (generation, rest) => ({
  id: `run-${generation}`,
  generation,
  closed: false,
  standing: passing(1),
  state: `state-${generation}`,
  banked: [],
  ruledOut: [],
  ...rest,
});

export function memoryFiles() {
  const contents = new Map();
  return {
    contents,
    read: (path) => contents.get(path),
    writeDurably: (path, content) => void contents.set(path, content),
    list: (folder) => [...contents.keys()].filter((path) => dirname(path) === folder).map((path) => basename(path)),
  };
}

/** Every reference resolves, but for those in `missing`. */
export function createArms(files = memoryFiles(), folder = '/arms') {
  const missing = new Set(['nowhere']);
  const resolve = async (_arm, reference) => !missing.has(reference);
  return {
    files,
    folder,
    resolve,
    missing,
    frontier: (arm = ARM) => readFrontier(files, folder, arm),
    queue: () => readQueue(files, folder),
    settle(run, change, through = files) {
      const input = { arm: ARM, objective: 'Parse it', run, wanted: true, generations: 10, unpause: false, ...change };
      const actor = createActor(createSuccessionActor({ effects, files: through, folder, resolve }), { input });
      const output = toPromise(actor);
      actor.start();
      return output;
    },
  };
}

/** Lets `writes` writes through, and dies at the next. */
export const dyingAfter = (writes, files) => ({
  ...files,
  writeDurably(path, content) {
    if (writes-- <= 0) throw new Error('killed');
    files.writeDurably(path, content);
  },
});
