import assert from 'node:assert/strict';
import { test } from 'vitest';
import { emptyFrontier } from '../../../machines/succession/frontier.ts';
import { successionMachine } from '../../../machines/succession/machine.ts';
import { prove } from '../../support/graph.js';

const standing = (passed) => ({ step: 6, passed, metric: null });
const claims = (reference) => [{ text: `about ${reference}`, reference }];
const settled = {
  id: 'this',
  generation: 3,
  closed: false,
  standing: standing(5),
  state: 'own',
  banked: [],
  ruledOut: [],
};

const runs = [
  { closed: true, standing: standing(9), banked: claims('proof') },
  { standing: standing(6), banked: claims('proof') },
  { standing: standing(6), state: null },
  { standing: standing(4), banked: claims('proof') },
  { ruledOut: claims('proof') },
].map((change) => ({ ...settled, ...change }));

const inputs = runs.flatMap((run) =>
  [{}, { wanted: false }, { generations: 4 }, { unpause: true }].map((change) => ({
    arm: 'parser/pratt',
    objective: 'Parse it',
    run,
    wanted: true,
    generations: 10,
    unpause: false,
    ...change,
  })),
);

const frontierWith = (unmovedStreak, ...graded) => ({
  ...emptyFrontier('parser/pratt', 'Parse it'),
  banked: claims('earlier'),
  generation: graded.at(-1)?.successor?.generation ?? 3,
  unmovedStreak,
  snapshot: standing(5),
  best: { state: 'best', standing: standing(5) },
  runs: graded,
});
const graded = (decision, id = 'this') => ({
  id,
  generation: 3,
  grade: decision === 'closed' ? 'closed' : 'unmoved',
  decision,
  successor: decision === 'minted' ? { generation: 4, parent: id, state: 'best' } : null,
  reason: decision,
});

const frontiers = [
  null,
  frontierWith(0),
  frontierWith(2),
  frontierWith(3, graded('paused')),
  frontierWith(3, graded('paused'), graded('paused', 'later')),
  ...['minted', 'closed', 'deferred', 'exhausted', 'retired'].map((decision) => frontierWith(1, graded(decision))),
];

test('on every path a run is graded once, on evidence, and only an open arm below the stop-guard mints', () => {
  prove(successionMachine, {
    inputs,
    effects: {
      loadFrontier: frontiers,
      resolveReferences: ({ references }) => [references, references.filter((it) => ['own', 'best'].includes(it)), []],
      saveFrontier: [undefined],
      enqueueSuccessors: [undefined],
    },
    check({ input, events, states, effects, snapshot }) {
      if (snapshot.status !== 'done') return;
      const [{ output: before }, { output: resolved }] = events;
      const [saved, queued] = effects.slice(2);
      const after = saved.input;
      const { grade, decision, successor } = snapshot.output;
      const earlier = before?.runs.find(({ id }) => id === 'this');

      assert.equal(saved.effect, 'saveFrontier');
      assert.equal(queued?.effect, successor ? 'enqueueSuccessors' : undefined);
      assert.equal(successor !== null, decision === 'minted');
      assert.equal(after.runs.filter(({ id }) => id === 'this').length, 1);
      assert.equal(states.includes('grading'), !earlier);
      for (const { reference } of [...after.banked, ...after.ruledOut]) assert(resolved.includes(reference));

      if (earlier) checkRepeat({ input, before, after, earlier, grade, decision });
      else checkGrade({ input, before, after, resolved, grade, decision });
      if (earlier?.successor) return assert.deepEqual(successor, earlier.successor);
      if (!successor) return assert.equal(after.generation, 3);
      assert.deepEqual([successor.generation, successor.parent, after.generation], [4, 'this', 4]);
      assert(resolved.includes(successor.state));
      assert(input.wanted && input.generations > 4 && after.unmovedStreak < 3 && grade !== 'closed');
    },
  });
});

function checkRepeat({ input, before, after, earlier, grade, decision }) {
  assert.equal(grade, earlier.grade);
  assert.deepEqual(after.snapshot, before.snapshot);
  const isLifted = input.unpause && earlier.decision === 'paused' && before.runs.at(-1) === earlier;
  assert.equal(after.unmovedStreak, isLifted ? 0 : before.unmovedStreak);
  if (['closed', 'deferred', 'minted'].includes(earlier.decision)) assert.equal(decision, earlier.decision);
}

function checkGrade({ input: { run, wanted }, before, after, resolved, grade, decision }) {
  const hasState = resolved.includes(run.state);
  const isBetter = hasState && (!before || run.standing.passed > 5);
  const isDeadEnd = run.ruledOut.length > 0 && resolved.includes('proof');
  assert.equal(grade, (run.closed && 'closed') || (isBetter && 'advanced') || (isDeadEnd && 'ruled-out') || 'unmoved');
  const streak = run.closed || isBetter ? 0 : (before?.unmovedStreak ?? 0) + Number(hasState);
  assert.equal(after.unmovedStreak, streak);
  assert.equal(decision === 'paused', wanted && streak === 3);
  assert.equal(decision === 'deferred', wanted && !run.closed && !hasState);
}
