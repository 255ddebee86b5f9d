import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { diskState, numericProject } from '../../support/numeric.js';
import { hasSandbox } from '../../support/sandbox.js';
import { git, writeFiles } from '../../support/scratch.js';

async function begun(config, prepare = () => {}) {
  const project = numericProject({ config });
  prepare(project);
  await project.init();
  await project.begin();
  return project;
}

test('a better metric is kept, and a failing guard is not', async () => {
  const project = await begun({ guard_cmd: 'test ! -e new/added.txt' });
  project.edit({ 'score.txt': '90\n' });
  expect(await project.measure()).toMatchObject({ decision: 'kept', best_metric: 90 });
  await project.begin();
  project.edit({ 'score.txt': '10\n', 'new/added.txt': '' });
  expect((await project.measure()).record).toMatchObject({ decision: 'reverted', guard: 'fail', metric_after: 10 });
  expect(project.read('score.txt')).toBe('90\n');
});

test('a comment is not kept because the machine was slow at init', async () => {
  const project = numericProject();
  const metric_cmd = `if test -e '${project.home}/fast'; then echo 2; else echo 3; fi`;
  await project.init({ baseline: undefined, config: { ...project.config, metric_cmd } });
  writeFiles(project.home, { fast: '' });
  await project.begin();
  project.edit({ 'tool.sh': '# faster?\n' });
  expect((await project.measure()).record).toMatchObject({ decision: 'reverted', measurement: { noise: 'noisy' } });
});

test.each(['test ! -e new/added.txt\ntrue', 'test ! -e new/added.txt | cat'])(
  'the guard %j fails with its first part',
  async (guard_cmd) => {
    const project = await begun({ guard_cmd });
    project.edit({ 'score.txt': '90\n', 'new/added.txt': '' });
    expect((await project.measure()).record).toMatchObject({ decision: 'reverted', guard: 'fail' });
  },
);

test('a number from a pipe whose first stage failed is no metric', async () => {
  const project = await begun({ metric_cmd: 'cat score.txt | wc -c' });
  project.edit({ 'tool.sh': '' });
  rmSync(join(project.root, 'score.txt'));
  await expect(project.measure()).rejects.toThrow(/stays pending.*exit code 1/);
});

test("a rejected attempt is restored byte for byte around the user's own edits, and kept as a patch", async () => {
  const project = await begun({}, ({ edit, root }) => {
    edit({ 'score.txt': 'uncommitted\r\n100\r\n', 'lib/other.txt': 'dirty', 'notes.txt': 'untracked' });
    chmodSync(join(root, 'tool.sh'), 0o750);
  });
  const before = diskState(project.root);
  project.edit({ 'score.txt': '120\n', 'new/added.txt': Buffer.from([0, 255, 13, 10]) });
  rmSync(join(project.root, 'tool.sh'));
  const attempted = diskState(project.root);
  const { record } = await project.measure();
  expect(record).toMatchObject({ decision: 'reverted', metric_after: 120 });
  expect(diskState(project.root)).toEqual(before);
  git(project.root, 'apply', join(project.runDir, record.measurement.patch));
  expect(diskState(project.root)).toEqual(attempted);
});

test('a metric that fails or is not finite leaves the attempt pending, until it is restored', async () => {
  const project = await begun();
  project.edit({ 'score.txt': 'Infinity\n' });
  await expect(project.measure()).rejects.toThrow(/stays pending.*"Infinity"/);
  rmSync(join(project.root, 'score.txt'));
  await expect(project.measure()).rejects.toThrow(/stays pending.*exit code 1/);
  expect(project.records()).toEqual([]);
  expect(existsSync((await project.restore()).patch)).toBe(true);
  expect(await project.measure()).toMatchObject({ decision: 'inconclusive', best_metric: 100 });
});

test('an edit made during the measurement is neither judged nor overwritten', async () => {
  const project = await begun({ metric_cmd: 'echo newer > tool.sh; echo 120' });
  project.edit({ 'score.txt': '120\n' });
  await expect(project.measure()).rejects.toThrow(/"tool\.sh" changed while it was measured/);
  expect([project.read('tool.sh'), project.read('score.txt')]).toEqual(['newer\n', '120\n']);
});

test('a restore that cannot be proved touches no source and leaves the attempt pending', async () => {
  const project = await begun();
  const retained = join(project.runDir, 'retained');
  for (const name of readdirSync(retained)) writeFileSync(join(retained, name), 'damaged');
  project.edit({ 'score.txt': '120\n' });
  const before = diskState(project.root, true);
  await expect(project.measure()).rejects.toThrow(/Restoration cannot be proved/);
  expect(diskState(project.root, true)).toEqual(before);
  expect(existsSync(join(project.runDir, 'pending.json'))).toBe(true);
});

test('a noisy metric is compared in copies that have the ignored files and their own build', async () => {
  const project = numericProject();
  const runDir = join(project.root, 'out/run');
  const calls = join(project.home, 'calls');
  const config = {
    ...project.config,
    guard_cmd: 'cp score.txt out/built',
    metric_cmd: `cat out/built >> '${calls}'; echo "$(cat out/built).$(($(wc -l < '${calls}') % 3))$(cat out/digit)"`,
  };
  project.edit({ 'out/digit': '5' });
  await project.init({ runDir, config });
  await project.begin('Halve it', { runDir });
  project.edit({ 'score.txt': '50\n' });
  const { record } = await project.measure({ runDir });
  expect(record).toMatchObject({ decision: 'kept', measurement: { noise: 'noisy', samples: 11 } });
  expect(record.metric_after).toBeCloseTo(50, 0);
  expect(project.calls().join(' ')).toBe('50 100 50 100 50 50 100 100 50 50 100');
  expect(existsSync(join(runDir, 'attempts/1/copies'))).toBe(false);
});

test.skipIf(!hasSandbox)(
  "a command that reaches the source by the checkout's absolute path sees each side's own copy",
  async () => {
    const project = numericProject();
    const metric_cmd = `cd "${project.root}" && git cat-file -e HEAD && echo >> ../calls && echo "$(cat score.txt).$(($(wc -l < ../calls) % 3))"`;
    await project.init({ config: { ...project.config, metric_cmd } });
    await project.begin();
    project.edit({ 'score.txt': '50\n' });
    expect((await project.measure()).decision).toBe('kept');
  },
);

test('a run folder that holds the checkout does not hide a noisy gain', async () => {
  const project = numericProject();
  const [runDir, calls] = [project.home, join(project.home, 'calls')];
  const metric_cmd = `echo >> '${calls}'; echo "$(cat score.txt).$(($(wc -l < '${calls}') % 3))"`;
  await project.init({ runDir, config: { ...project.config, metric_cmd } });
  await project.begin('Halve it', { runDir });
  project.edit({ 'score.txt': '50\n' });
  expect((await project.measure({ runDir })).record).toMatchObject({
    decision: 'kept',
    measurement: { noise: 'noisy' },
  });
});

test('aborting ends the running command, and the next call keeps the finished ones', async () => {
  const project = await begun({
    guard_cmd: 'echo guard >> ../calls',
    metric_cmd: 'echo metric >> ../calls; test -e ../go || sleep 600; echo 120',
  });
  project.edit({ 'score.txt': '120\n' });
  const stopped = new AbortController();
  const first = project.measure({ signal: stopped.signal });
  await vi.waitFor(() => expect(project.calls()).toContain('metric'), 60_000);
  stopped.abort();
  await expect(first).rejects.toThrow(/abort/);
  writeFiles(project.home, { go: '' });
  expect((await project.measure()).decision).toBe('reverted');
  expect(project.calls().filter((call) => call === 'guard')).toHaveLength(1);
});
