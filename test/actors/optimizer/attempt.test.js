import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeLock } from '../../../adapters/store/lock.ts';
import { optimizeComplete, optimizeResume, optimizeValidate } from '../../../adapters/wiring/optimize-ledger.ts';
import { CONFIG, numericProject } from '../../support/numeric.js';

async function begun(options) {
  const project = numericProject(options);
  await project.init();
  await project.begin();
  return project;
}

test('each attempt starts from the best so far, and the budget never resets', async () => {
  const project = await begun({ config: { max_iterations: 2 } });
  project.edit({ 'score.txt': '90\n', 'new/added.txt': 'x' });
  expect(await project.finish(90, 'kept')).toMatchObject({ next_iteration: 2, best_metric: 90 });
  expect(await optimizeResume(project)).toMatchObject({ next_iteration: 2, remaining_iterations: 1 });
  await project.begin('Try "more"\nagain');
  await project.finish(95, 'failed', 'fail');
  expect(project.records()).toMatchObject([
    {
      iteration: 1,
      hypothesis: 'Try it',
      metric_before: 100,
      metric_after: 90,
      delta: -10,
      guard: 'pass',
      decision: 'kept',
    },
    {
      iteration: 2,
      hypothesis: 'Try "more"\nagain',
      metric_before: 90,
      delta: 5,
      rollback_evidence: expect.stringMatching(/verified/),
    },
  ]);
  await project.refuses(() => project.begin(), /budget of 2 iterations is exhausted/);
  await project.refuses(() => optimizeResume(project), /budget of 2 iterations is exhausted/);
  await project.refuses(
    () => optimizeResume({ ...project, config: { ...CONFIG, max_iterations: 9 } }),
    /differs.*max_iterations/,
  );
  expect(await optimizeValidate(project)).toMatchObject({ best_metric: 90, remaining_iterations: 0 });
});

test('only a strict improvement that meets min_delta with a passing guard is kept, and anything else must be restored', async () => {
  const project = await begun({ config: { min_delta: 5 } });
  project.edit({ 'score.txt': '90\n' });
  await project.refuses(() => project.finish(100, 'kept'), /no strict improvement/);
  await project.refuses(() => project.finish(101, 'kept'), /no strict improvement/);
  await project.refuses(() => project.finish(96, 'kept'), /less than min_delta/);
  await project.refuses(() => project.finish(90, 'kept', 'fail'), /passing guard/);
  await project.refuses(() => project.finish(Number.NaN, 'failed'), /metric/);
  await project.refuses(() => project.finish(90, 'maybe'), /decision/);
  for (const decision of ['reverted', 'inconclusive', 'failed']) {
    await project.refuses(() => project.finish(90, decision), /"score\.txt".*must be restored/);
  }
  project.edit({ 'score.txt': '100\r\n' });
  await project.refuses(() => project.finish(90, 'reverted'), /must be restored/);
  project.edit({ 'score.txt': '100\n', 'new/added.txt': '' });
  await project.refuses(() => project.finish(90, 'reverted'), /"new\/added\.txt"/);
  expect(await project.finish(95, 'kept')).toMatchObject({ best_metric: 95 });
});

test('between attempts the source and the config must be those of the checkpoint', async () => {
  const project = numericProject();
  await project.init();
  await project.refuses(() => project.finish(90, 'kept'), /No attempt is pending/);
  await project.refuses(() => project.begin(' '), /hypothesis/);
  await project.refuses(
    () => optimizeResume({ ...project, config: { ...CONFIG, metric_cmd: 'echo 1' } }),
    /differs.*metric_cmd/,
  );
  project.edit({ 'score.txt': '1\n' });
  for (const call of [() => project.begin(), () => optimizeResume(project), () => optimizeValidate(project)]) {
    await project.refuses(call, /source changed since the last checkpoint: "score\.txt"/);
  }
});

test('an unrecorded attempt stops everything but finish, though its code is restored', async () => {
  const project = await begun();
  for (const call of [
    () => project.begin(),
    () => optimizeResume(project),
    () => optimizeValidate(project),
    () => optimizeComplete(project),
  ]) {
    await project.refuses(call, /Iteration 1 \("Try it"\) is pending/);
  }
});

test('resume removes a marker whose record landed, after verifying it and the source', async () => {
  const project = await begun();
  const markerPath = join(project.runDir, 'pending.json');
  const marker = readFileSync(markerPath, 'utf8');
  project.edit({ 'score.txt': '90\n' });
  await project.finish(90, 'kept');
  writeFileSync(markerPath, marker.replace('Try it', 'Another'));
  await project.refuses(() => optimizeResume(project), /pending\.json is corrupt/);
  writeFileSync(markerPath, marker);
  await project.refuses(() => project.finish(80, 'kept'), /is recorded, but its pending\.json remains/);
  project.edit({ 'score.txt': '80\n' });
  await project.refuses(() => optimizeResume(project), /source changed/);
  project.edit({ 'score.txt': '90\n' });
  expect(await optimizeResume(project)).toMatchObject({ next_iteration: 2, best_metric: 90 });
  expect(existsSync(markerPath)).toBe(false);
  expect(project.records()).toHaveLength(1);
  await project.begin();
  await project.finish(90, 'reverted');
  writeFileSync(markerPath, marker);
  await project.refuses(() => optimizeResume(project), /matches neither/);
});

test('a torn, edited, added or dropped record is reported and left as it is', async () => {
  const project = await begun();
  await project.finish(120, 'reverted');
  for (const [name, damage, cause] of [
    ['experiments.jsonl', (text) => `${text}{"iteration":2,"hyp`, /line 2, .*partial line/],
    ['experiments.jsonl', (text) => text.trimEnd(), /line 1, .*partial line/],
    ['experiments.jsonl', (text) => text.replace('reverted', 'failed'), /line 1, .*changed after it was written/],
    ['experiments.jsonl', (text) => text + text, /line 2, /],
    ['experiments.jsonl', () => '', /lacks the attempt/],
    [
      'campaign.json',
      (text) => text.replace('"max_iterations": 3', '"max_iterations": 9'),
      /changed after it was written/,
    ],
    ['campaign.json', (text) => text.replace('"schema_version": 1', '"schema_version": 0'), /schema_version/],
  ]) {
    const path = join(project.runDir, name);
    const text = readFileSync(path, 'utf8');
    writeFileSync(path, damage(text));
    for (const call of [() => optimizeResume(project), () => optimizeValidate(project), () => project.begin()])
      await project.refuses(call, cause);
    writeFileSync(path, text);
  }
});

test('a second writer is turned away, and of two racing begins one wins', async () => {
  const project = numericProject();
  await project.init();
  const release = takeLock(join(project.runDir, 'ledger.lock'));
  await project.refuses(() => project.begin(), new RegExp(`in use by process ${process.pid}`));
  release();
  const outcomes = await Promise.allSettled([project.begin('First'), project.begin('Second')]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('a ledger of a later release is refused as newer, not as corrupt', async () => {
  const project = numericProject();
  await project.init();
  const path = join(project.runDir, 'campaign.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace('"schema_version": 1', '"schema_version": 2'));

  await expect(optimizeResume(project)).rejects.toMatchObject({
    code: 'NEWER_STATE',
    message: expect.stringContaining('upgrade'),
  });
});
