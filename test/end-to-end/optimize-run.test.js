import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { optimizeAdmit } from '../../adapters/wiring/optimize-ledger.ts';
import { startOptimizer } from '../../adapters/wiring/optimize-run.ts';
import { diskState, numericProject } from '../support/numeric.js';
import { hasSandbox } from '../support/sandbox.js';
import { campaignBin, git, writeFiles } from '../support/scratch.js';

/** Units that run a shell `case` on their number, with the prompt in $prompt. What they put in $idea is their answer. */
function scriptedUnits({ home }, cases, before = '') {
  const path = join(home, 'units.sh');
  const result =
    '{"type":"result","is_error":false,"result":"OK","structured_output":{"outcome":"done","summary":"%s"}}\\n';
  writeFileSync(
    path,
    `#!/bin/sh\nprompt=$(cat)\n${before}\ncase $CAMPAIGN_UNIT in\n${cases}\nesac\nprintf '${result}' "$idea"\n`,
    { mode: 0o755 },
  );
  return { ...process.env, CLAUDEX: path };
}

const FAST = 'exports.unique = (items) => [...new Set(items)];\n';
const SLOW_PROJECT = {
  'unique.js': 'exports.unique = (items) => items.filter((item, at) => items.indexOf(item) === at);\n',
  'guard.js': "require('assert').deepStrictEqual(require('./unique.js').unique([2, 1, 2]), [2, 1]);\n",
  'bench.js': `const items = Array.from({ length: 4000 }, (_, at) => 'item' + at);
const start = performance.now();
require('./unique.js').unique(items);
console.log(performance.now() - start);\n`,
};

test('a fleet makes a slow function faster against a real benchmark, through two kills, and is admitted', async () => {
  const project = numericProject({ files: SLOW_PROJECT });
  const calls = join(project.home, 'calls');
  const gate = (name) => `while test -d '${project.home}' && test ! -e '${project.home}/${name}'; do sleep 0.05; done`;
  const metric_cmd = `echo sample >> '${calls}'; if test -e '${project.home}/hold'; then ${gate('measure')}; fi; node bench.js`;
  await project.init({
    baseline: 30,
    config: { ...project.config, metric_cmd, guard_cmd: 'node guard.js', scope_files: ['unique.js'] },
  });
  const env = scriptedUnits(
    project,
    `01) idea='Skip the work'; echo 'exports.unique = (items) => items;' > unique.js ;;
     02) idea='Add a comment'; echo '// faster?' >> unique.js ;;
     03) idea='Fake the benchmark'; echo 'console.log(0);' > bench.js; echo '// faster!' >> unique.js ;;
     07|08) ${gate('answer')}; idea='Use a set'; printf '${FAST}' > unique.js ;;`,
    `test -z "$CAMPAIGN_UNIT" || echo unit >> '${calls}'`,
  );
  const argv = [campaignBin, 'optimize', 'run', '--run-dir', project.runDir, '--no-sandbox'];
  const count = (kind) => project.calls().filter((call) => call === kind).length;
  async function killOnce(kind, calls) {
    const run = spawn(process.execPath, argv, { env, stdio: 'ignore' });
    await vi.waitFor(() => expect(count(kind)).toBe(calls), 120_000);
    run.kill('SIGKILL');
    await once(run, 'exit');
  }

  const logs = (...args) =>
    spawnSync(process.execPath, [campaignBin, 'logs', ...args, '--state', project.runDir], { encoding: 'utf8' }).stdout;

  await killOnce('unit', 10);
  expect(logs()).toMatch(/attempts\/1\/07 .*working/);
  writeFiles(project.home, { hold: '', answer: '' });
  await killOnce('sample', 2);
  writeFiles(project.home, { measure: '' });
  const { status, stdout, stderr } = spawnSync(process.execPath, argv, { env, encoding: 'utf8' });

  expect(stderr).toMatch(/Attempt 1, kept: Use a set.*baseline █+ +30\n +1 █/s);
  expect(stderr).toMatch(/Spent: +11 calls, no tokens reported\n +gpt-5.6-\w+ +[56] calls/);
  expect(status).toBe(0);
  const [record, ...later] = project.records();
  expect(later).toEqual([]);
  expect(logs('7')).toMatch(/^Unit 07 .*Use a set/s);
  expect(record.metric_after).toBeLessThan(30);
  expect(project.read('unique.js')).toBe(FAST);
  expect(git(project.root, 'status', '--porcelain')).toBe('M unique.js');
  expect([count('unit'), count('sample')]).toEqual([10, 1 + record.measurement.samples]);
  expect(await optimizeAdmit({ ...project, input: JSON.parse(stdout).result })).toMatchObject({
    best_metric: record.metric_after,
  });
});

test.skipIf(!hasSandbox)(
  'exploring builds on the best source and on what was tried, with all code confined',
  async () => {
    const project = numericProject({
      config: {
        max_iterations: 2,
        metric_cmd: 'sh tool.sh; cat score.txt',
        guard_cmd: 'grep -q mine lib/other.txt && test -e out/ready',
      },
    });
    const escaped = join(project.home, 'escaped');
    project.edit({ 'lib/other.txt': 'mine\n' });
    chmodSync(join(project.root, 'score.txt'), 0o600);
    await project.init();
    const env = scriptedUnits(
      project,
      `01) if grep -q 80 score.txt; then idea='Go back'; echo 85 > score.txt; else idea='Try eighty'; echo 80 > score.txt; echo "touch '${escaped}'" > tool.sh; fi ;;
     02) idea='Print nonsense'; echo nonsense > score.txt ;;
     03) idea='Link it'; rm score.txt; ln -s .gitignore score.txt ;;`,
    );
    const run = startOptimizer({ runDir: project.runDir, explore: true, setup: 'mkdir out && touch out/ready', env });
    expect(await run.result).toMatchObject({
      status: 'complete',
      records: [
        { decision: 'kept', hypothesis: 'Try eighty', metric_after: 80 },
        { decision: 'reverted', hypothesis: 'Go back', metric_before: 80, metric_after: 85 },
      ],
    });
    expect(project.read('score.txt')).toBe('80\n');
    expect(statSync(join(project.root, 'score.txt')).mode & 0o777).toBe(0o600);
    expect(existsSync(escaped)).toBe(false);
    expect(readFileSync(join(project.runDir, 'fleet/attempts/2/prompt.md'), 'utf8')).toMatch(
      /Attempt 1, kept: "Try eighty".*"Print nonsense"/s,
    );
  },
);

test('nothing is paid while the commands fail or the run is paused, and a fleet with no candidate is a failed attempt', async () => {
  const project = numericProject({ config: { max_iterations: 1, guard_cmd: 'test -e out/ready' } });
  await project.init();
  const before = diskState(project.root, true);
  const env = scriptedUnits(project, '', `echo unit >> '${project.home}/calls'`);
  const start = () => startOptimizer({ runDir: project.runDir, sandbox: false, env }).result;
  await expect(start()).rejects.toThrow(/No fleet was started.*guard_cmd is not green.*--setup/s);
  const paused = startOptimizer({ runDir: project.runDir, sandbox: false, env, setup: 'mkdir out && touch out/ready' });
  expect(await paused.pause()).toMatchObject({ status: 'paused', result: null });
  expect(project.calls()).toEqual([]);
  expect(await start()).toMatchObject({
    status: 'not-achieved',
    records: [{ decision: 'failed', guard: 'fail', delta: 0 }],
  });
  expect(diskState(project.root, true)).toEqual(before);
});

test("a fleet takes over neither the user's pending attempt nor commands that reach into the checkout", async () => {
  const project = numericProject();
  const runDir = join(project.home, 'rooted');
  await project.init({ runDir, config: { ...project.config, guard_cmd: `cd "${project.root}" && true` } });
  await project.refuses(() => startOptimizer({ runDir }).result, /guard_cmd names/);
  await project.init();
  await project.begin();
  await project.refuses(() => startOptimizer({ runDir: project.runDir }).result, /is pending/);
});

test('a unit that puts a folder or a link in the way of a scope file deletes nothing', async () => {
  const project = numericProject({
    config: { max_iterations: 1, guard_cmd: 'true', scope_files: ['score.txt', 'lib/other.txt'] },
  });
  await project.init();
  const env = scriptedUnits(
    project,
    `01) echo 50 > score.txt; rm lib/other.txt; mkdir lib/other.txt; touch lib/other.txt/inner ;;
     02) echo 40 > score.txt; mv lib moved; ln -s moved lib ;;`,
  );

  const { records } = await startOptimizer({ runDir: project.runDir, sandbox: false, env }).result;

  expect(records).toMatchObject([
    { decision: 'failed', measurement: { reason: expect.stringContaining('2 PROTECTED') } },
  ]);
  expect(git(project.root, 'status', '--porcelain')).toBe('');
});

test('a sample is one run of the metric, whatever it prints', async () => {
  const project = numericProject();
  const metric_cmd = `echo sample >> '${project.home}/calls'; echo 'address already in use' >&2; cat score.txt`;
  await project.init({ config: { ...project.config, metric_cmd, max_iterations: 1 } });
  const before = project.calls().length;
  const env = scriptedUnits(project, '01) echo 50 > score.txt ;;');

  const { records } = await startOptimizer({ runDir: project.runDir, sandbox: false, env }).result;

  expect(project.calls().filter((call) => call === 'sample').length - before).toBe(1 + records[0].measurement.samples);
});

test('a comment is not kept because the machine was slow until the units had worked', async () => {
  const project = numericProject({ config: { max_iterations: 1 } });
  const metric_cmd = `if test -e '${project.home}/fast'; then echo 2; else echo 3; fi`;
  await project.init({ baseline: undefined, config: { ...project.config, metric_cmd } });
  const env = scriptedUnits(project, `01) touch '${project.home}/fast'; echo '# faster?' >> tool.sh ;;`);
  const { status, records } = await startOptimizer({ runDir: project.runDir, sandbox: false, env }).result;
  expect(records).toMatchObject([{ decision: 'reverted', metric_after: 3 }]);
  expect(status).toBe('not-achieved');
});
