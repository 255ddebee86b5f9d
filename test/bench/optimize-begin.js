// Times `campaign optimize begin` on growing checkouts and ledgers, beside sha256sum. Run it after `npm run build`.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';
import { optimizeBegin, optimizeFinish, optimizeInit } from '../../dist/index.js';

const RUNS = 9;
const bin = fileURLToPath(new URL('../../dist/cli/campaign.js', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'campaign-bench-'));
const shell = (cwd, command) => execFileSync('sh', ['-c', command], { cwd, stdio: 'ignore' });

try {
  const startUp = time(() => execFileSync(process.execPath, [bin, 'optimize', '--help']));
  console.log(`start-up: ${startUp.toFixed(0)} ms`);
  for (const files of [10_000, 100_000]) {
    const root = createCheckout(files);
    const begin = timeBegin(await createCampaign(root, 0)) - startUp;
    const hashing = time(() => shell(root, 'git ls-files -z | xargs -0 sha256sum'));
    console.log(
      `${files} files: ${begin.toFixed(0)} ms beyond start-up, ${(begin / hashing).toFixed(2)} times sha256sum`,
    );
  }
  const root = createCheckout(1);
  for (const records of [1, 1000, 10_000, 100_000]) {
    console.log(
      `${records} records: ${(timeBegin(await createCampaign(root, records)) - startUp).toFixed(0)} ms beyond start-up`,
    );
  }
} finally {
  rmSync(home, { recursive: true });
}

function time(action, prepare = () => {}) {
  const durations = Array.from({ length: RUNS }, () => {
    prepare();
    const start = performance.now();
    action();
    return performance.now() - start;
  });
  return median(durations);
}

function timeBegin(runDir) {
  return time(
    () => execFileSync(process.execPath, [bin, 'optimize', 'begin', '--run-dir', runDir, '--hypothesis', 'Time it']),
    () => rmSync(join(runDir, 'pending.json'), { force: true }),
  );
}

function createCheckout(files) {
  const root = mkdtempSync(join(home, 'repo-'));
  for (let file = 0; file < files; file++) {
    const folder = join(root, String(Math.floor(file / 100)));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.js`), `export const value = ${file};\n`.repeat(80));
  }
  shell(
    root,
    'git init && git add -A && git -c gc.auto=0 -c user.name=Bench -c user.email=bench@example.com commit -m Start',
  );
  return root;
}

/** One real record is repeated and sealed anew, since recording them one by one would take hours. */
async function createCampaign(root, records) {
  const runDir = mkdtempSync(join(home, 'run-'));
  const commands = { metric_cmd: 'echo 1', guard_cmd: 'true', metric_direction: 'lower' };
  await optimizeInit({
    runDir,
    root,
    baseline: 1,
    config: { goal: 'Time it', ...commands, scope_files: ['0/0.js'], max_iterations: records + 1 },
  });
  if (records === 0) return runDir;
  await optimizeBegin({ runDir, hypothesis: 'Time it' });
  const { record } = await optimizeFinish({ runDir, metric: 1, guard: 'pass', decision: 'reverted' });
  let { seal } = JSON.parse(readFileSync(join(runDir, 'campaign.json')));
  const lines = Array.from({ length: records }, (_, index) => {
    const entry = { ...record, iteration: index + 1 };
    seal = createHash('sha256')
      .update(JSON.stringify([seal, entry]))
      .digest('hex');
    return `${JSON.stringify({ ...entry, seal })}\n`;
  });
  writeFileSync(join(runDir, 'experiments.jsonl'), lines.join(''));
  return runDir;
}
