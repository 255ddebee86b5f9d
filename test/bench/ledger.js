import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { optimizeBegin, optimizeFinish, optimizeInit } from '../../dist/index.js';
import { bin, createCheckout, ms, newFolder, node, race, ratio, report, shell } from './rig.js';

export default async function benchLedger() {
  for (const [files, records] of [
    [1, 1],
    [10_000, 0],
    [100_000, 0],
    [1, 1000],
    [1, 10_000],
  ]) {
    const root = createCheckout(files);
    const runDir = await createCampaign(root, records);
    const [startUp, command, api, hashing] = await race(
      [
        () => node(bin, 'optimize', 'begin', '--help'),
        () => node(bin, 'optimize', 'begin', '--run-dir', runDir, '--hypothesis', 'Time it'),
        () => optimizeBegin({ runDir, hypothesis: 'Time it' }),
        () => shell(root, 'git ls-files -z | xargs -0 sha256sum >/dev/null'),
      ],
      7,
      () => rmSync(join(runDir, 'pending.json'), { force: true }),
    );
    const beyond = command - startUp;
    report(
      `optimize begin, ${files} files, ${records} records`,
      `${ms(beyond)} beyond start-up (${ms(startUp)})`,
      `API ${ms(api)}`,
      files > 1 ? ratio(beyond, hashing, 'sha256sum') : '',
    );
  }
}

/** One real record is repeated and sealed anew, since recording them one by one would take hours. */
async function createCampaign(root, records) {
  const runDir = newFolder();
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
