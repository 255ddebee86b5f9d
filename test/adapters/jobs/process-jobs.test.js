import { spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findMarkers, markerValue, wrapperMarkerName } from '../../../adapters/jobs/markers.ts';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { writeFiles } from '../../support/scratch.js';
import { finish, hasProc, isAlive, never, processesUnder, scratchJobs, until } from './harness.js';

describe.skipIf(!hasProc)('a job', () => {
  test('keeps its output, exit code and times, for any number of waits', async () => {
    const { jobs, describe, root } = scratchJobs();
    const job = describe('printf "a\\0b"; echo oops >&2; exit 3');
    const running = await jobs.start(job);
    const result = await finish(running);
    expect(result).toMatchObject({
      outcome: 'exited',
      exitCode: 3,
      stdout: 'a\0b',
      stderr: 'oops\n',
      truncated: false,
    });
    expect(result.finishedAt).toBeGreaterThanOrEqual(running.startedAt);
    expect(processesUnder(root)).toEqual([]);
    await jobs.end(job.folder);
    expect(await finish(running)).toEqual(result);
    expect(await finish(await createProcessJobs().adopt(job.folder))).toEqual(result);
  });

  test.each([124, 137, 143])('that merely exits %i has exited', async (exitCode) => {
    expect(await scratchJobs().run(`exit ${exitCode}`)).toMatchObject({ outcome: 'exited', exitCode });
  });

  test('whose program is missing exits 127 and says so', async () => {
    const result = await scratchJobs().run(['no-such-program']);
    expect(result).toMatchObject({ exitCode: 127, stderr: expect.stringContaining('no-such-program') });
  });

  test('whose working folder is missing is refused by name', async () => {
    const { run, root } = scratchJobs();
    await expect(run('true', { cwd: join(root, 'gone') })).rejects.toThrow(/gone does not exist/);
  });

  test('may signal its own process group, and hears SIGINT', async () => {
    const { run } = scratchJobs();
    expect(await run('trap "" TERM; kill 0; echo on')).toMatchObject({ outcome: 'exited', stdout: 'on\n' });
    expect(await run('kill -s INT $$')).toMatchObject({ outcome: 'exited', exitCode: 130 });
  });

  test('gets a 1 MB prompt and awkward arguments as text, in awkward folders', async () => {
    const { run, root } = scratchJobs();
    const odd = join(root, `é "'$(touch x) %41\n*`);
    const prompt = `/help -x $(touch x) @path\n${'ü'.repeat(500_000)}`;
    writeFiles(odd, { prompt });
    const argv = ['sh', '-c', 'cat; printf "|%s" "$PWD" "$@"', 'sh', '', '$(id) *', '-n'];
    const options = { cwd: odd, stdinPath: join(odd, 'prompt') };
    const results = await Promise.all([...'0123456789'].map((n) => run(argv, { ...options, folder: join(odd, n) })));
    for (const { stdout } of results) expect(stdout === `${prompt}|${odd}||$(id) *|-n`).toBe(true);
  });

  test('is started once, however often it is asked for', async () => {
    const { jobs, describe, read } = scratchJobs();
    const job = describe('echo ran >>count');
    await Promise.all([jobs.start(job).then(finish), jobs.start(job).then(finish)]);
    await finish(await jobs.start(job));
    expect(read('count')).toBe('ran\n');
  });

  test('that prints 1 GB lives on, and keeps its start and its end', async () => {
    const { jobs, describe } = scratchJobs();
    const running = await jobs.start(describe('echo START; dd if=/dev/zero bs=1048576 count=1024; echo END'));
    const result = await running.wait(never);
    expect(result).toMatchObject({ exitCode: 0, truncated: true });
    expect(statSync(result.stdoutPath).size).toBeLessThanOrEqual(32 * 2 ** 20);
    const log = readFileSync(result.stdoutPath);
    expect(`${log.subarray(0, 6)}${log.subarray(-4)}`).toBe('START\nEND\n');
  });

  test('keeps every byte of long output below the cap', async () => {
    const { stdout, truncated } = await scratchJobs().run(['seq', '2900000']);
    expect([stdout.length, stdout.slice(-8), truncated]).toEqual([22_088_896, '2900000\n', false]);
  });

  test('in the background runs at a lower priority, and so does its session', async () => {
    const session = 'while grep -qs "nice 0" /proc/self/autogroup; do sleep 0.05; done';
    const { stdout, exitCode } = await scratchJobs().run(`nice; ${session}`, { background: true });
    expect(Number(stdout)).toBeGreaterThanOrEqual(10);
    expect(exitCode).toBe(0);
  });
});

describe.skipIf(!hasProc)("a job's environment", () => {
  const secrets = { ANTHROPIC_API_KEY: 's3cret', OPENAI_API_KEY: 's3cret', CLAUDE_CODE_OAUTH_TOKEN: 's3cret' };
  const outer = { GIT_DIR: 'outer', GIT_INDEX_FILE: 'outer', NODE_TEST_CONTEXT: 'outer', CAMPAIGN_ROUND: 'outer' };
  const env = { PATH: process.env.PATH, KEPT: 'yes', ...secrets, ...outer };

  test("has no credentials, and nothing of the coordinator's own context", async () => {
    const { stdout } = await scratchJobs(env).run(['env'], { env: { CAMPAIGN_UNIT: '01' } });
    expect(stdout).not.toMatch(/s3cret|=outer/);
    expect(stdout.split('\n')).toEqual(expect.arrayContaining(['KEPT=yes', 'CAMPAIGN_UNIT=01', `PATH=${env.PATH}`]));
  });

  test('has the credentials when it asks, and never reaches the disk', async () => {
    const { run, root } = scratchJobs(env);
    expect((await run('env | grep -c s3cret', { credentials: true })).stdout).toBe('3\n');
    const folder = join(root, 'jobs/0');
    for (const name of readdirSync(folder)) expect(readFileSync(join(folder, name), 'utf8')).not.toContain('s3cret');
  });

  test('names its folder in a marker that reads back exactly', () => {
    const property = fc.property(fc.string({ unit: 'grapheme' }), fc.constantFrom('\0', ' '), (name, separator) => {
      const text = ['A=1', `${wrapperMarkerName('t0')}=${markerValue(`/${name}`)}`, 'B=2'].join(separator);
      expect(findMarkers(text)).toEqual([{ token: 't0', folder: `/${name}` }]);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe.skipIf(!hasProc)('the end of a job', () => {
  const child = (name, prefix) => `${prefix} sh -c 'trap "" TERM; echo $$ >${name}; exec sleep 300' &
    until [ -s ${name} ]; do sleep 0.01; done;`;

  test('comes with its own exit, though children hold its output, and takes them all', async () => {
    const { run, pidIn } = scratchJobs();
    const bareGroup = `bash -c 'set -m; env -i sleep 300 & echo $! >group';`;
    const script = `${child('plain', '')} ${child('session', 'setsid')} ${child('bare', 'env -i')} ${bareGroup} echo done`;
    expect(await run(script)).toMatchObject({ outcome: 'exited', exitCode: 0, stdout: 'done\n' });
    for (const name of ['plain', 'session', 'bare', 'group']) expect(isAlive(await pidIn(name)), name).toBe(false);
  });

  test('does not wait for a child that left no trace but holds its output', async () => {
    const { run, pidIn } = scratchJobs();
    const result = await run(`${child('hidden', 'env -i setsid')} echo done`);
    process.kill(await pidIn('hidden'), 'SIGKILL');
    expect(result).toMatchObject({ outcome: 'exited', stdout: 'done\n' });
  });

  test('is asked for with SIGTERM, and leaves the folder to a successor and to its caller', async () => {
    const { jobs, describe, pidIn } = scratchJobs();
    const job = describe('trap "echo bye; exit 0" TERM; sleep 300 & echo $$ >ready; wait');
    writeFiles(job.folder, { 'junit.xml': 'mine' });
    const running = await jobs.start(job);
    await pidIn('ready');
    await jobs.end(job.folder);
    expect(await finish(running)).toMatchObject({ outcome: 'ended', exitCode: null, stdout: 'bye\n' });
    expect(await jobs.adopt(job.folder)).toBeUndefined();
    expect(await finish(await jobs.start({ ...job, argv: ['echo', 'again'] }))).toMatchObject({ stdout: 'again\n' });
    expect(existsSync(join(job.folder, 'junit.xml'))).toBe(true);
  });

  test('is enforced on those that ignore SIGTERM, by `end` and by the timeout', async () => {
    const { jobs, describe, run, pidIn, root } = scratchJobs();
    const stubborn = (name) => `trap "" TERM; ${child(name, 'env -i setsid')} sleep 300`;
    const timedOut = run(stubborn('late'), { timeoutMs: 200 });
    const job = describe(stubborn('ended'));
    await jobs.start(job);
    const pid = await pidIn('ended');
    await jobs.end(job.folder);
    expect(isAlive(pid)).toBe(false);
    expect(await timedOut).toMatchObject({ outcome: 'timeout', exitCode: null });
    expect(processesUnder(root)).toEqual([]);
  });

  test('may be asked for in the instant of its start', async () => {
    const { jobs, describe, root } = scratchJobs();
    const starting = Array.from({ length: 5 }, () => jobs.start(describe(['sleep', '300'])));
    await jobs.endAll(root);
    for (const running of starting) expect((await finish(await running)).outcome).toBe('ended');
    expect(processesUnder(root)).toEqual([]);
  });

  test('spares a process that is older than the job, whatever the job hands it', async () => {
    const { run, root, pidIn } = scratchJobs();
    const serve = 'until [ -s order ]; do sleep 0.01; done; env "$(cat order)" sleep 300 & echo $! >served; wait';
    const daemon = spawn('sh', ['-c', `sleep 0.02; echo $$ >up; ${serve}`], {
      cwd: root,
      detached: true,
      stdio: 'ignore',
    });
    onTestFinished(() => isAlive(daemon.pid) && process.kill(-daemon.pid, 'SIGKILL'));
    await pidIn('up');
    await run('env | grep ^CAMPAIGN_JOB_ | grep "$(basename "$PWD")" >order; until [ -s served ]; do sleep 0.01; done');
    expect(isAlive(daemon.pid)).toBe(true);
  });

  test('comes to all under a root, whoever started them and by whatever path, and to no other', async () => {
    const { jobs, describe, root, pidIn } = scratchJobs();
    mkdirSync(join(root, 'a'));
    symlinkSync('a', join(root, 'link'));
    const start = (name, folder) =>
      jobs.start(describe(`echo $$ >${name}; exec sleep 300`, { folder: join(root, folder) }));
    const running = await start('inside', 'link/1');
    await start('deleted', 'a/2');
    await start('beside', 'ab');
    const pids = [await pidIn('inside'), await pidIn('deleted'), await pidIn('beside')];
    rmSync(join(root, 'a/2'), { recursive: true });
    await createProcessJobs().endAll(join(root, 'a'));
    expect(pids.map(isAlive)).toEqual([false, false, true]);
    expect((await finish(running)).outcome).toBe('ended');
  });

  test('is not brought on by an aborted wait', async () => {
    const { jobs, describe, root } = scratchJobs();
    const running = await jobs.start(describe('until [ -e go ]; do sleep 0.01; done'));
    const controller = new AbortController();
    const waiting = running.wait(controller.signal);
    controller.abort(new Error('enough'));
    await expect(waiting).rejects.toThrow('enough');
    writeFileSync(join(root, 'go'), '');
    await until(() => processesUnder(root).length === 0);
    expect(await finish(running)).toMatchObject({ outcome: 'exited', exitCode: 0 });
  });
});
