import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { optimizeResume, optimizeValidate } from '../../../adapters/wiring/optimize-ledger.ts';
import { diskState, numericProject } from '../../support/numeric.js';
import { campaignBin, projectRoot, scratchFolder, writeFiles } from '../../support/scratch.js';

const argv = ({ runDir }, [name, ...flags]) => [campaignBin, 'optimize', name, '--run-dir', runDir, ...flags];
const cli = (project, ...words) => spawnSync(process.execPath, argv(project, words), { encoding: 'utf8' });

test('each command prints one JSON object, and a refusal exits 1 with its cause', () => {
  const project = numericProject();
  const config = join(project.home, 'config.json');
  writeFileSync(config, JSON.stringify(project.config));
  const status = (...words) => JSON.parse(cli(project, ...words).stdout);
  const { config_sha256 } = status('init', '--root', project.root, '--config', config, '--baseline', '-1e2');
  expect(status('begin', '--hypothesis', '--odd $(text)')).toMatchObject({ next_iteration: 1, best_metric: -100 });
  const refusal = (cause) => ({ status: 1, stdout: '', stderr: expect.stringMatching(cause) });
  expect(cli(project, 'finish', '--metric', 'nan', '--guard', 'pass', '--decision', 'kept')).toMatchObject(
    refusal(/finite/),
  );
  expect(cli(project, 'finish', '--metric', '1')).toMatchObject(refusal(/--guard, --decision/));
  status('finish', '--metric', '-101', '--guard', 'pass', '--decision', 'kept');
  const expected = { next_iteration: 2, best_metric: -101, config_sha256 };
  expect(status('resume', '--config', config)).toMatchObject(expected);
  expect(status('admit', '--input', status('complete').result)).toMatchObject(expected);
});

/** Kills the command before each of its writes in turn, from the same state, and gives how many there were. */
async function killAtEveryWrite(project, words, recover) {
  const start = join(scratchFolder(), 'start');
  cpSync(project.home, start, { recursive: true });
  for (let write = 1; ; write++) {
    const { signal, stderr } = spawnSync(
      process.execPath,
      ['--import', join(projectRoot, 'test/support/kill-at-write.js'), ...argv(project, words)],
      {
        env: { ...process.env, KILL_UNDER: project.home, KILL_AT_WRITE: String(write) },
        encoding: 'utf8',
      },
    );
    expect(stderr).toBe('');
    await recover();
    if (signal !== 'SIGKILL') return write - 1;
    rmSync(project.home, { recursive: true });
    cpSync(start, project.home, { recursive: true });
  }
}

const finishOrResume = (project, finish) => (project.records().length === 0 ? finish() : optimizeResume(project));

test('a kill at any write of begin leaves a whole attempt or none', async () => {
  const project = numericProject({ config: { scope_files: ['score.txt'] } });
  await project.init();
  const writes = await killAtEveryWrite(project, ['begin', '--hypothesis', 'Try it'], async () => {
    if (!existsSync(join(project.runDir, 'pending.json'))) await project.begin();
    project.edit({ 'score.txt': '120\n' });
    await project.restore();
    expect(project.read('score.txt')).toBe('100\n');
  });
  expect(writes).toBeGreaterThanOrEqual(5);
});

test('a kill at any write of a measured finish and its restore loses nothing and repeats no measurement', async () => {
  const project = numericProject({
    config: {
      scope_files: ['score.txt', 'new/added.txt'],
      guard_cmd: 'echo guard >> ../calls; false',
      metric_cmd: 'echo metric >> ../calls; cat score.txt',
    },
  });
  chmodSync(join(project.root, 'score.txt'), 0o750);
  await project.init();
  await project.begin();
  const before = diskState(project.root);
  project.edit({ 'score.txt': '120\n', 'new/added.txt': 'An idea\n' });
  const writes = await killAtEveryWrite(project, ['finish', '--measure'], async () => {
    await finishOrResume(project, project.measure);
    await optimizeValidate(project);
    const records = project.records();
    expect(records).toMatchObject([{ iteration: 1, metric_after: 120, decision: 'reverted' }]);
    expect(readFileSync(join(project.runDir, records[0].measurement.patch), 'utf8')).toMatch(/\+An idea.*\+120/s);
    expect(diskState(project.root)).toEqual(before);
    expect(project.calls()).toEqual(['guard', 'metric']);
  });
  process.stdout.write(`finish --measure was killed at each of ${writes} writes\n`);
  expect(writes).toBeGreaterThanOrEqual(20);
});

test('a measurement that outlives its killed command is adopted', async () => {
  const project = numericProject({
    config: { guard_cmd: 'echo guard >> ../calls; while test -e score.txt && test ! -e ../go; do sleep 0.02; done' },
  });
  await project.init();
  await project.begin();
  project.edit({ 'score.txt': '120\n' });
  const first = spawn(process.execPath, argv(project, ['finish', '--measure']));
  await vi.waitFor(() => expect(project.calls()).toEqual(['guard']), 60_000);
  await expect(optimizeValidate(project)).rejects.toThrow(`in use by process ${first.pid}`);
  first.kill('SIGKILL');
  await once(first, 'exit');
  const second = project.measure();
  writeFiles(project.home, { go: '' });
  expect((await second).decision).toBe('reverted');
  expect(project.calls()).toEqual(['guard']);
});
