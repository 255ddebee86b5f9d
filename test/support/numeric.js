import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { optimizeBegin, optimizeFinish, optimizeInit, optimizeRestore } from '../../adapters/wiring/optimize-ledger.ts';
import { createRepository, scratchFolder, writeFiles } from './scratch.js';

export const CONFIG = {
  goal: 'Lower the score',
  metric_cmd: 'cat score.txt',
  guard_cmd: 'true',
  metric_direction: 'lower',
  scope_files: ['score.txt', 'new/added.txt', 'tool.sh'],
  max_iterations: 3,
};

const FILES = {
  'score.txt': '100\n',
  'tool.sh': 'echo old\r\n',
  'lib/other.txt': 'one\ntwo\n',
  '.gitignore': 'out/\n',
};

/** A real repository beside a run folder, with short forms of the ledger calls. `home` holds both. */
export function numericProject({ files = {}, config = {} } = {}) {
  const home = scratchFolder();
  const root = createRepository({ ...FILES, ...files }, join(home, "the user's répo"));
  const runDir = join(home, 'run dir');
  const lines = (path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []);
  const project = {
    home,
    root,
    runDir,
    config: { ...CONFIG, ...config },
    init: (options) => optimizeInit({ runDir, root, config: project.config, baseline: 100, ...options }),
    begin: (hypothesis = 'Try it', options = {}) => optimizeBegin({ runDir, hypothesis, ...options }),
    finish: (metric, decision, guard = 'pass') => optimizeFinish({ runDir, metric, decision, guard }),
    measure: (options) => optimizeFinish({ runDir, measure: true, ...options }),
    restore: () => optimizeRestore({ runDir }),
    edit: (edits) => writeFiles(root, edits),
    read: (path) => readFileSync(join(root, path), 'utf8'),
    records: () => lines(join(runDir, 'experiments.jsonl')).map((line) => JSON.parse(line)),
    /** The lines that commands appended to `../calls`. */
    calls: () => lines(join(home, 'calls')),
    async refuses(call, cause) {
      const before = diskState(home, true);
      await expect(call()).rejects.toMatchObject({ code: 'LEDGER_REFUSED', message: expect.stringMatching(cause) });
      expect(diskState(home, true)).toEqual(before);
    },
  };
  return project;
}

/** Every entry under a folder, .git included, with its mode and its bytes or link target. */
export function diskState(folder, withTimes = false, state = {}, prefix = '') {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    const content = stats.isFile() ? readFileSync(path, 'latin1') : stats.isSymbolicLink() ? readlinkSync(path) : '';
    state[prefix + name] = `${stats.mode.toString(8)} ${withTimes ? stats.mtimeMs : ''} ${content}`;
    if (stats.isDirectory()) diskState(path, withTimes, state, `${prefix}${name}/`);
  }
  return state;
}
