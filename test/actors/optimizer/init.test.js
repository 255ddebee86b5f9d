import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { optimizeResume } from '../../../adapters/wiring/optimize-ledger.ts';
import { CONFIG, numericProject } from '../../support/numeric.js';
import { writeFiles } from '../../support/scratch.js';

test('init freezes the campaign beside an empty ledger, and only once', async () => {
  const project = numericProject();
  expect(await project.init()).toMatchObject({ next_iteration: 1, best_metric: 100, remaining_iterations: 3 });
  expect(JSON.parse(readFileSync(join(project.runDir, 'campaign.json'))).schema_version).toBe(1);
  expect(readFileSync(join(project.runDir, 'experiments.jsonl'), 'utf8')).toBe('');
  await project.refuses(() => project.init({ baseline: 5 }), /campaign\.json already exists/);
});

test('a bad config, baseline or root is refused by name', async () => {
  const project = numericProject();
  symlinkSync('score.txt', join(project.root, 'link'));
  symlinkSync('lib', join(project.root, 'linked'));
  const scope = (entry) => ({ scope_files: [entry] });
  for (const [config, cause] of [
    [{ goal: ' ' }, /goal: must not be empty/],
    [{ metric_cmd: undefined }, /metric_cmd/],
    [{ guard_cmd: '' }, /guard_cmd/],
    [{ metric_direction: 'up' }, /metric_direction.*higher/],
    [{ max_iterations: 0 }, /max_iterations/],
    [{ max_iterations: 1.5 }, /max_iterations/],
    [{ min_delta: -1 }, /min_delta/],
    [{ min_detla: 1 }, /min_detla/],
    [{ scope_files: [] }, /at least one file/],
    [scope('/etc/hosts'), /absolute/],
    [scope('../beside'), /"\.\."/],
    [scope('lib\\other.txt'), /backslash/],
    [scope('lib/*.txt'), /pattern/],
    [scope('.git/config'), /inside \.git/],
    [scope('lib'), /is a directory/],
    [scope('link'), /is a symlink/],
    [scope('linked/other.txt'), /symlink ancestor/],
  ]) {
    await project.refuses(() => project.init({ config: { ...CONFIG, ...config } }), cause);
  }
  await project.refuses(() => project.init({ baseline: Number.NaN }), /baseline/);
  await project.refuses(() => project.init({ baseline: Number.POSITIVE_INFINITY }), /baseline/);
  await project.refuses(
    () => project.init({ config: join(project.home, 'none.json') }),
    /config file .*none\.json does not exist/,
  );
  await project.refuses(() => project.init({ root: join(project.root, 'lib') }), /not the top/);
  await project.refuses(() => project.init({ root: project.home }), /not a Git checkout/);
});

test('artifacts must lie outside scoped and tracked files', async () => {
  const project = numericProject();
  for (const folder of ['.', 'lib', 'new', 'new/added.txt/run']) {
    await project.refuses(() => project.init({ runDir: join(project.root, folder) }), /overlaps the scoped or tracked/);
  }
  expect(await project.init({ runDir: join(project.root, 'lib/run') })).toMatchObject({ next_iteration: 1 });
});

test('a run folder that is a file, or lies under one, is refused', async () => {
  const project = numericProject();
  writeFiles(project.home, { notes: 'Mine' });
  for (const runDir of [join(project.home, 'notes'), join(project.home, 'notes/runs/one')]) {
    await project.refuses(() => project.init({ runDir }), /notes is a file/);
    await project.refuses(() => optimizeResume({ runDir }), /notes is a file/);
  }
});

test.each(['', '{"iteration":1}\n'])(
  'a run with a ledger of %j and no checkpoint is neither resumed nor overwritten',
  async (text) => {
    const project = numericProject();
    writeFiles(project.runDir, { 'experiments.jsonl': text });
    await project.refuses(() => optimizeResume(project), /not a checkpointed campaign/);
    await project.refuses(() => project.init(), /experiments\.jsonl already exists/);
  },
);

test('a config with a byte-order mark, CRLF and ./ has the hash of a clean one', async () => {
  const project = numericProject();
  const config = join(project.home, 'config.json');
  const saved = { min_delta: 0, ...CONFIG, scope_files: ['./tool.sh', './new//added.txt', 'score.txt', './score.txt'] };
  writeFileSync(config, `\ufeff${JSON.stringify(saved, null, 2).replaceAll('\n', '\r\n')}\r\n`);
  expect(await project.init({ config, runDir: join(project.home, 'other') })).toEqual(await project.init());
  writeFileSync(config, Buffer.from(JSON.stringify({ ...CONFIG, goal: 'café' }), 'latin1'));
  await project.refuses(() => optimizeResume({ ...project, config }), /not UTF-8/);
});

test('without a baseline, init measures one and keeps the output and exit codes', async () => {
  const project = numericProject({ config: { metric_cmd: 'echo warming up; printf "100\\r\\n\\n"' } });
  expect(await project.init({ baseline: undefined })).toMatchObject({ best_metric: 100 });
  expect(JSON.parse(readFileSync(join(project.runDir, 'campaign.json')))).toMatchObject({ noise: 'exact' });
  const logs = readdirSync(project.runDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  expect(logs.filter((log) => log.startsWith('warming up'))).toHaveLength(3);
  expect(logs.filter((log) => log.includes('"exit_code":0'))).toHaveLength(4);
});

test('a failed command or a metric that is no number initialises nothing, and is run again once mended', async () => {
  const project = numericProject();
  const init = (config) => project.init({ baseline: undefined, config: { ...CONFIG, ...config } });
  const mendable = { guard_cmd: 'test -e ../mended' };
  await expect(init(mendable)).rejects.toThrow(/guard_cmd failed with exit code 1/);
  await expect(init({ metric_cmd: 'echo 5; exit 3' })).rejects.toThrow(/metric_cmd failed with exit code 3/);
  await expect(init({ metric_cmd: 'echo NaN' })).rejects.toThrow(/"NaN".*finite number/);
  expect(existsSync(join(project.runDir, 'campaign.json'))).toBe(false);
  expect(existsSync(join(project.runDir, 'experiments.jsonl'))).toBe(false);
  writeFiles(project.home, { mended: '' });
  expect(await init(mendable)).toMatchObject({ best_metric: 100 });
});
