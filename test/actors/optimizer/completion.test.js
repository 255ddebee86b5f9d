import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { optimizeAdmit, optimizeComplete } from '../../../adapters/wiring/optimize-ledger.ts';
import { numericProject } from '../../support/numeric.js';
import { writeFiles } from '../../support/scratch.js';

async function completed(attempts, hypothesis) {
  const project = numericProject();
  await project.init();
  for (const attempt of attempts) {
    await project.begin(hypothesis);
    await project.finish(...attempt);
  }
  const { result: path } = await optimizeComplete(project);
  const result = JSON.parse(readFileSync(path, 'utf8'));
  return { project, path, result, admit: (changes) => optimizeAdmit({ ...project, input: { ...result, ...changes } }) };
}

const summary = (After, Guard, Decision) => ({
  Iteration: 'campaign',
  Baseline: 100,
  After,
  Delta: After - 100,
  Guard,
  Decision,
});
const WRONG_CELLS = { Iteration: 7, Baseline: 1, After: 1, Delta: '-10', Guard: 'maybe', Decision: undefined };

test('every cell of both table forms is reconciled with the bound history', async () => {
  const { project, path, result, admit } = await completed([
    [90, 'kept'],
    [80, 'reverted', 'fail'],
  ]);
  const [first, second] = result.results;
  const whole = summary(90, 'fail', 'kept');
  expect(second).toEqual({ Iteration: 2, Baseline: 90, After: 80, Delta: -10, Guard: 'fail', Decision: 'reverted' });
  expect(await optimizeAdmit({ ...project, input: path })).toMatchObject({ best_metric: 90 });
  await admit({ results: [{ ...whole, Notes: 'Other columns are free' }] });
  for (const [column, cell] of Object.entries(WRONG_CELLS)) {
    await project.refuses(
      () => admit({ results: [first, { ...second, [column]: cell }] }),
      new RegExp(`row 2 has ${column}`),
    );
    await project.refuses(() => admit({ results: [{ ...whole, [column]: cell }] }), new RegExp(`row 1 has ${column}`));
  }
  await project.refuses(() => admit({ results: [first] }), /no row for iteration 2/);
  await project.refuses(() => admit({ results: [first, second, second] }), /repeated/);
  await project.refuses(() => admit({ results: [first, second, whole] }), /only row/);
});

test('a result must be bound to the files as they are now', async () => {
  const { project, result, admit } = await completed([]);
  const lifecycle = result.metadata.optimize_lifecycle;
  const withLifecycle = (changes) => admit({ metadata: { optimize_lifecycle: { ...lifecycle, ...changes } } });
  const frozen = readFileSync(join(project.runDir, 'campaign.json'));
  expect(lifecycle.bindings['campaign.json']).toBe(createHash('sha256').update(frozen).digest('hex'));
  expect(result.results).toEqual([summary(100, 'pass', 'inconclusive')]);
  await withLifecycle({ mode: 'resume' });
  await project.refuses(() => withLifecycle({ mode: 'other' }), /mode/);
  await project.refuses(() => withLifecycle({ bindings: {} }), /bindings/);
  await project.refuses(() => admit({ metadata: {} }), /optimize_lifecycle/);
  await project.begin();
  await project.refuses(admit, /is pending/);
  await project.finish(100, 'failed');
  await project.refuses(admit, /binding of experiments\.jsonl/);
});

test('with nothing kept, the summary has the last decision', async () => {
  const { project, admit } = await completed([
    [110, 'reverted'],
    [100, 'failed'],
  ]);
  await admit({ results: [summary(100, 'pass', 'failed')] });
  await project.refuses(() => admit({ results: [summary(100, 'pass', 'reverted')] }), /Decision/);
});

test("the pages keep a hypothesis as text, and do not overwrite the user's own", async () => {
  const { project } = await completed([[90, 'kept']], '<script> a | b\n# c');
  const read = (...path) => readFileSync(join(project.runDir, ...path), 'utf8');
  expect(read('hypothesis.md')).toContain('| 1 | \\<script\\> a \\| b \\# c | kept |');
  expect(read('comparison.md')).toMatch(
    /Baseline:\*\* 100.*After:\*\* 90.*Delta:\*\* -10.*Guard.*Confidence.*Uncertainty.*\| 1 \| 100 \| 90 \| -10 \| pass \| kept \|/s,
  );
  writeFiles(project.runDir, { 'hypothesis.md': 'My notes' });
  await optimizeComplete(project);
  expect(readdirSync(join(project.runDir, 'earlier')).map((name) => read('earlier', name))).toEqual(['My notes']);
});
