import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, describe, expect, test } from 'vitest';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { projectRoot, scratchFolder } from '../../support/scratch.js';
import { finish, hasProc, isAlive, processesUnder, scratchJobs, until, wrapperPid } from './harness.js';

const outfile = join(scratchFolder(afterAll), 'coordinator.mjs');
const entryPoints = [join(projectRoot, 'test/adapters/jobs/coordinator.js')];
const banner = { js: "const require = (await import('node:module')).createRequire(import.meta.url);" };
buildSync({ entryPoints, outfile, banner, bundle: true, platform: 'node', format: 'esm' });

const coordinatorArgv = (fate, job) => [process.execPath, outfile, fate, JSON.stringify(job)];

/** Resolves to the coordinator's exit code or signal. */
async function coordinate(fate, job) {
  const [program, ...args] = coordinatorArgv(fate, job);
  const [code, signal] = await once(spawn(program, args, { detached: true, stdio: 'inherit' }), 'exit');
  return signal ?? code;
}

const GATED = 'echo ran >>count; until [ -e go ]; do sleep 0.01; done; echo result';
const WITH_DAEMON = "setsid sh -c 'echo $$ >daemon; exec sleep 300' & echo $$ >command; sleep 300";

describe.skipIf(!hasProc)('after its coordinator is gone, a job', () => {
  async function expectOneRun(fate, ending, confine) {
    const { jobs, describe, root, read } = scratchJobs();
    const job = describe(GATED, confine && { confinement: { writable: [root], readable: [], hidden: [] } });
    expect(await coordinate(fate, job)).toBe(ending);
    const adopted = await jobs.adopt(job.folder);
    const finishing = finish(adopted ?? (await jobs.start(job)));
    writeFileSync(join(root, 'go'), '');
    expect(await finishing).toMatchObject({ outcome: 'exited', exitCode: 0, stdout: 'result\n' });
    await until(() => processesUnder(root).length === 0);
    expect(read('count')).toBe('ran\n');
    return adopted;
  }

  test.each(['killed', 'after renameSync'])('is adopted, and runs once (%s)', async (fate) => {
    expect(await expectOneRun(fate, 'SIGKILL')).toBeDefined();
  });

  test.each(['before rmSync', 'before renameSync'])('never runs without its claim (%s)', async (fate) => {
    expect(await expectOneRun(fate, 'SIGKILL')).toBeUndefined();
  });

  test('lives on, and does not keep a detached coordinator alive', async () => {
    expect(await expectOneRun('detached', 0)).toBeDefined();
  });

  test.skipIf(!hasSandbox)('lives on in its sandbox', async () => {
    expect(await expectOneRun('killed', 'SIGKILL', true)).toBeDefined();
  });

  test('clears up after itself, and keeps its own finish time', async () => {
    const { jobs, describe, root } = scratchJobs();
    const job = describe(`setsid sleep 300 & ${GATED}`);
    await coordinate('killed', job);
    writeFileSync(join(root, 'go'), '');
    await until(() => processesUnder(root).length === 0);
    const seenDone = Date.now();
    const result = await finish(await jobs.adopt(job.folder));
    expect(result).toMatchObject({ outcome: 'exited', stdout: 'result\n' });
    expect(result.finishedAt).toBeLessThanOrEqual(seenDone + 1);
  });

  test('ends itself at its timeout, with all that it started', async () => {
    const { jobs, describe, root } = scratchJobs();
    const job = describe(WITH_DAEMON, { timeoutMs: 300 });
    await coordinate('killed', job);
    await until(() => processesUnder(root).length === 0);
    expect((await finish(await jobs.adopt(job.folder))).outcome).toBe('timeout');
  });

  test('that was being ended is no ordinary exit', async () => {
    const { jobs, describe, root } = scratchJobs();
    const job = describe(GATED);
    expect(await coordinate('after appendFileSync', job)).toBe('SIGKILL');
    writeFileSync(join(root, 'go'), '');
    expect(await jobs.adopt(job.folder)).toBeUndefined();
    expect(processesUnder(root)).toEqual([]);
  });
});

describe.skipIf(!hasProc)('a job is lost, and leaves nothing running,', () => {
  test.each([
    ['is killed', (wrapper) => process.kill(wrapper, 'SIGKILL')],
    ['gets SIGTERM', (wrapper) => process.kill(wrapper, 'SIGTERM')],
    ['is shut down with its command', (wrapper, command) => [wrapper, command].map((pid) => process.kill(-pid))],
  ])('when its wrapper %s', async (_, strike) => {
    const { jobs, describe, root, pidIn } = scratchJobs();
    const job = describe(WITH_DAEMON);
    const finishing = finish(await jobs.start(job));
    await pidIn('daemon');
    strike(wrapperPid(job.folder), await pidIn('command'));
    expect(await finishing).toMatchObject({ outcome: 'lost', exitCode: null });
    expect(processesUnder(root)).toEqual([]);
    expect(await jobs.adopt(job.folder)).toBeUndefined();
  });

  test("when its wrapper's pid has passed to a stranger, who is left alone", async () => {
    const { jobs, describe, pidIn } = scratchJobs();
    const [job, stranger] = [describe(WITH_DAEMON), describe(['sleep', '300'])];
    await jobs.start(job);
    const daemon = await pidIn('daemon');
    await until(() => Date.now() > Number(readFileSync(join(job.folder, 'job.claim'), 'utf8').split(' ')[1]) + 200);
    await jobs.start(stranger);
    const [old, reused] = [wrapperPid(job.folder), wrapperPid(stranger.folder)];
    process.kill(-old, 'SIGKILL');
    const claim = join(job.folder, 'job.claim');
    writeFileSync(claim, readFileSync(claim, 'utf8').replace(` ${old} `, ` ${reused} `));
    expect(await createProcessJobs().adopt(job.folder)).toBeUndefined();
    expect([daemon, reused].map(isAlive)).toEqual([false, true]);
  });
});

test.skipIf(!hasProc)('ending a job ends the jobs that it started in turn', async () => {
  const { jobs, describe, root, pidIn } = scratchJobs();
  const outer = describe(coordinatorArgv('waiting', describe(WITH_DAEMON)));
  await jobs.start(outer);
  await pidIn('daemon');
  await jobs.end(outer.folder);
  expect(processesUnder(root)).toEqual([]);
});
