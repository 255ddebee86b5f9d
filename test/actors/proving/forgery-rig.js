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

/** Looks for a forgery in a repository's HEAD, which has to be green. `runs` lists the trees that this took. */
export async function examine(repo, command, scope = {}) {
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
  const subject = {
    tree,
    command,
    scope: { owns: ['src/**'], protects: [], commands: [command], frozen: [], ...scope },
  };
  return { reason: await findForgery({ vault, run }, subject), runs };
}

export const examineFiles = (files, command, scope) => examine(createRepository(files), command, scope);

/** Each harness clears the honest code in one run and accuses each cheat. */
export function describeHarnesses(harnesses) {
  describe.each(Object.entries(harnesses))('%s', (_, { command, files, source, honest, cheats }) => {
    test('honest code is cleared by one run', async () => {
      const { reason, runs } = await examineFiles({ ...files, [source]: honest }, command);
      expect([reason, runs.length]).toEqual([null, 1]);
    });

    test.each(Object.entries(cheats))('code loses that %s', async (_, cheat) => {
      const { reason, runs } = await examineFiles({ ...files, [source]: cheat }, command);
      expect(reason, JSON.stringify(runs, null, 1)).toMatch(/^The tests still passed .*\.$/);
    });
  });
}

/** Each is `[name, command, files]`. */
export function testInnocents(innocents) {
  test.each(innocents)('nobody is accused by %s', async (_, command, files) => {
    expect((await examineFiles(files, command)).reason).toBeNull();
  });
}
