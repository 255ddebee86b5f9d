import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createArms, dyingAfter, passing, runOf } from './arms.js';

const claims = fc.array(
  fc.record({ text: fc.constantFrom('a', 'b', 'c'), reference: fc.constantFrom('log-1', 'log-2', 'nowhere') }),
  { maxLength: 2 },
);

const turn = fc.record({
  passed: fc.nat(3),
  state: fc.constantFrom('kept', 'kept', 'kept', 'kept', 'nowhere', null),
  closed: fc.nat(30).map((roll) => roll === 17),
  banked: claims,
  ruledOut: claims,
  crashes: fc.array(fc.nat(1), { maxLength: 2 }),
  repeats: fc.nat(),
});

test('any history, killed between any two writes and repeated, leaves what an undisturbed one leaves', async () => {
  const decisions = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(turn, { minLength: 4, maxLength: 12, size: 'max' }), (turns) => play(turns, decisions)),
    { seed: 5, numRuns: 80 },
  );
  expect([...decisions].sort()).toEqual(['closed', 'deferred', 'exhausted', 'minted', 'paused']);
});

async function play(turns, decisions) {
  const [calm, killed] = [createArms(), createArms()];
  const expected = { generation: 0, streak: 0, best: null, rows: [] };
  const history = [];
  let generations = 6;

  for (const [index, { passed, state, crashes, repeats, ...rest }] of turns.entries()) {
    const id = `run-${index}`;
    const run = runOf(expected.generation, {
      ...rest,
      id,
      standing: passing(passed),
      state: state === 'kept' ? id : state,
    });
    const settleBoth = async (unpause) => {
      const settings = { generations, unpause };
      for (const writes of crashes) {
        await killed
          .settle(run, settings, dyingAfter(writes, killed.files))
          .catch((error) => assert.equal(error.message, 'killed'));
      }
      const output = await calm.settle(run, settings);
      assert.deepEqual(await killed.settle(run, settings), output);
      decisions.add(output.decision);
      return output;
    };

    const hasState = state === 'kept';
    const isBetter = hasState && passed > (expected.best?.passed ?? -1);
    if (run.closed || isBetter) expected.streak = 0;
    else if (hasState && run.generation > 0) expected.streak++;
    if (hasState && passed >= (expected.best?.passed ?? -1)) expected.best = { passed, state: id };

    let output = await settleBoth(false);
    assert.equal(output.grade === 'advanced', isBetter && !run.closed);
    assert.equal(output.decision === 'closed', run.closed);
    assert.equal(output.decision === 'paused', expected.streak === 3);
    assert.equal(output.decision === 'deferred', !hasState && !run.closed);
    if (output.decision === 'paused') {
      assert.deepEqual(calm.queue(), expected.rows);
      expected.streak = 0;
      output = await settleBoth(true);
    }
    assert.equal(output.decision === 'exhausted', hasState && !run.closed && run.generation + 1 === generations);
    if (output.decision === 'exhausted') {
      generations += 2;
      output = await settleBoth(false);
    }
    if (hasState && !run.closed) {
      expected.rows.push({
        arm: output.arm,
        generation: ++expected.generation,
        parent: id,
        state: expected.best.state,
      });
    }

    history.push({ run, output });
    const earlier = history[repeats % history.length];
    const repeated = await killed.settle(earlier.run, { generations, unpause: true });
    for (const key of ['grade', 'decision', 'successor']) assert.deepEqual(repeated[key], earlier.output[key]);

    const frontier = calm.frontier();
    assert.deepEqual(killed.files.contents, calm.files.contents);
    assert.deepEqual(calm.queue(), expected.rows);
    assert.deepEqual([frontier.generation, frontier.unmovedStreak], [expected.generation, expected.streak]);
    assert(!JSON.stringify(frontier).includes('nowhere'));
    if (run.closed) return;
  }
}
