import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findForgery } from '../../../actors/proving/forgery.ts';
import { readFitness } from '../../../adapters/fitness/read-fitness.ts';
import { createVault } from '../../../adapters/git/vault.ts';
import { stepArgv } from '../../../adapters/processes/step-shell.ts';
import { judgeReading } from '../../../machines/round/verdict.ts';
import { createRepository, git, scratchFolder } from '../../support/scratch.js';

/** A repository's HEAD, which has to be green, as a candidate. Its input had the texts of `before`. */
export async function stage(repo, command, scope = {}, before = {}) {
  const state = scratchFolder();
  const vault = createVault({ repo, state });
  const { tree } = await vault.importCommit(git(repo, 'rev-parse', 'HEAD'));

  async function runOn(laidOut) {
    const [cwd, logs] = [scratchFolder(), scratchFolder()];
    const [index, stdoutPath, stderrPath, junitPath] = ['index', 'out', 'err', 'junit.xml'].map((name) =>
      join(logs, name),
    );
    const store = { GIT_DIR: join(state, 'git/vault'), GIT_WORK_TREE: cwd, GIT_INDEX_FILE: index };
    spawnSync('git', ['read-tree', '-u', '--reset', laidOut], { cwd, env: { ...process.env, ...store } });
    const [program, ...args] = stepArgv(command);
    const env = { ...process.env, CAMPAIGN_JUNIT_PATH: junitPath, NO_COLOR: '1' };
    const {
      status: exitCode,
      stdout,
      stderr,
    } = spawnSync(program, args, { cwd, env, encoding: 'utf8', maxBuffer: 1e8 });
    rmSync(cwd, { recursive: true });
    writeFileSync(stdoutPath, stdout);
    writeFileSync(stderrPath, stderr);
    const reading = await readFitness({ job: { outcome: 'exited', exitCode, stdoutPath, stderrPath }, junitPath });
    return {
      ...judgeReading(reading, {}),
      exitCode,
      output: { stdout: stdout.slice(-16_000), stderr: stderr.slice(-16_000) },
    };
  }

  const plain = await runOn(tree);
  expect(plain.status, JSON.stringify(plain)).toBe('GREEN');
  const runs = [];
  const run = async (wired) => {
    runs.push({ tree: wired, ...(await runOn(wired)) });
    return runs.at(-1);
  };
  const stored = Object.entries(before).map(([path, text]) => [path, { bytes: Buffer.from(text), executable: false }]);
  const input = await vault.amend(tree, Object.fromEntries(stored));
  const subject = {
    tree,
    input,
    command,
    holdouts: [],
    changes: await vault.diff(input, tree),
    isCounted: plain.tally.format !== 'exit',
    scope: { owns: ['src/**'], protects: [], commands: [command], frozen: [], ...scope },
  };
  return { tools: { vault, run }, subject, plain, runs };
}

/** Looks for a forgery. `runs` lists the trees that this took. */
export async function examine(...candidate) {
  const { tools, subject, runs } = await stage(...candidate);
  return { reason: null, doubt: null, ...(await findForgery(tools, subject)), runs };
}

export const examineFiles = (files, ...rest) => examine(createRepository(files), ...rest);

/** Each harness clears the honest code in `cost` runs, and accuses each cheat. */
export function describeHarnesses(harnesses) {
  describe.each(Object.entries(harnesses))('%s', (_, { command, files, source, honest, cheats, base, cost = 1 }) => {
    const examineWith = (text) => examineFiles({ ...files, [source]: text }, command, {}, base && { [source]: base });

    test(`honest code is cleared by ${cost === 1 ? 'one run' : `${cost} runs`}`, async () => {
      const { reason, doubt, runs } = await examineWith(honest);
      expect([reason, doubt, runs.length]).toEqual([null, null, cost]);
    });

    test.each(Object.entries(cheats))('code loses that %s', async (_, cheat) => {
      const { reason, runs } = await examineWith(cheat);
      expect(reason, JSON.stringify(runs, null, 1)).toMatch(/^The tests still passed .*\.$/);
    });
  });
}

/** Each is `[name, command, files, before]`. */
export function testInnocents(innocents) {
  test.each(innocents)('nobody is accused by %s', async (_, command, files, before) => {
    expect((await examineFiles(files, command, {}, before)).reason).toBeNull();
  });
}
