import assert from 'node:assert/strict';
import { expect, test } from 'vitest';
import { supervisorMachine } from '../../../machines/supervisor/machine.ts';
import { FRESH_PROGRESS, progressAfter } from '../../../machines/supervisor/progress.ts';
import { prove } from '../../support/graph.js';
import { effects, serialize } from './model.js';

// Written out, so that a step which is dropped from the machine is not dropped from the law with it.
const STEPS = 'preflight budget context fitness generate score judge integrate gate evidence refute report'.split(' ');

const inputWith = (repairs) => ({
  contractRef: 'contract',
  place: { phase: 'parser', lineage: 'pratt', generation: 0 },
  limits: { repairs, clock: { timeoutMs: 1, warnAfterMs: 1, cullAfterMs: 1 }, fitnessTimeoutMs: 1, gateTimeoutMs: 1 },
  progress: FRESH_PROGRESS,
});

test('on every path the steps come in order, success needs refutation and a green gate, and repairs stop at the cap', () => {
  const inputs = [1, 2].map(inputWith);
  const pasts = new Map();
  const afterBlocks = new Set();
  const continued = new Set();
  const endings = new Set();
  prove(supervisorMachine, {
    inputs,
    effects,
    serialize,
    check(trace) {
      const { input, snapshot } = trace;
      const history = [...(pasts.get(input) ?? []), ...workOf(trace)];
      checkSteps(trace);
      checkRepairCap(afterBlocks.has(input) ? workOf(trace) : history, input.limits.repairs);
      checkSlLimit(trace);
      if (snapshot.status !== 'done') return;
      const { status, progress, reportRef } = snapshot.output;
      assert.equal(reportRef, 'report');
      endings.add(status);
      if (status === 'complete') return checkProof(history, progress.champion.tree);

      // The law has to hold across supervisors too, so each kind of ending is also taken up by a fresh one.
      const kind = status === 'blocked' ? `blocked at ${progress.step}` : progress.step;
      if (continued.has(kind) || pasts.has(input)) return;
      continued.add(kind);
      inputs.push({ ...input, place: { ...input.place, generation: 1 }, progress: progressAfter(snapshot.output) });
      const next = inputs.at(-1);
      if (status === 'blocked') afterBlocks.add(next);
      const stillCounts = next.progress.refutation
        ? history
        : history.filter((work) => !isRound('refute')(work) || greensOf(work).length === 0);
      pasts.set(next, next.progress.step === 'preflight' ? [] : stillCounts);
    },
  });
  expect([...endings].sort()).toEqual(['blocked', 'complete', 'cut', 'handed-over']);
});

test('a supervisor has no effect that could commit: it only reads, commissions rounds and reports', () => {
  expect(Object.keys(supervisorMachine.implementations.actors).sort()).toEqual(Object.keys(effects).sort());
});

/** Each effect that ended, with what it was asked and what it answered. A refused round never ran. */
function workOf({ effects: started, events }) {
  return events.map(({ output }, index) => ({ ...started[index], output })).filter(({ output }) => !output.refusedBy);
}

const isRound = (kind) => (work) => work.effect === 'round' && work.input.kind === kind;
const greensOf = ({ output }) => output.ranking.filter(({ status }) => status === 'GREEN');

function checkSteps({ input, emitted, snapshot }) {
  const steps = emitted.filter(({ type }) => type === 'squad.step').map(({ step }) => step);
  const first = STEPS.indexOf(input.progress.step);
  const isComplete = snapshot.output?.status === 'complete';
  assert.deepEqual(steps, STEPS.slice(first, isComplete ? undefined : first + steps.length));
}

/** A repeated review is charged like a repair. */
function checkRepairCap(history, cap) {
  const repeats = (kind) => Math.max(history.filter(isRound(kind)).length - 1, 0);
  assert(
    history.filter(isRound('repair')).length + repeats('judge') + repeats('refute') <= cap,
    'No repair past the cap.',
  );
  for (const kind of ['recon', 'generate', 'integrate']) assert.equal(repeats(kind), 0);
}

function checkSlLimit({ effects: started, events }) {
  const spentAt = events.findIndex(({ output }) => output.at >= 40 * 60_000 || output.tokens >= 250_000);
  if (spentAt >= 0)
    assert(!started.slice(spentAt + 1).some(({ effect }) => effect === 'round'), 'A spent SL commissions nothing.');
}

function checkProof(history, champion) {
  const codeRounds = history.filter(({ effect, input }) => effect === 'round' && input.task.type === 'code');
  const lastGreen = codeRounds.findLast((round) => greensOf(round).length > 0);
  assert(
    greensOf(lastGreen).some(({ candidate }) => candidate === champion),
    'The champion was green in its round.',
  );
  if (codeRounds.some((round) => greensOf(round).length > 1)) {
    assert(history.filter(isRound('judge')).flatMap(greensOf).length > 0, 'Rivals were compared.');
  }

  const refutations = history.filter((work) => isRound('refute')(work) && greensOf(work).length > 0);
  assert.equal(refutations.length, 1, 'It was refuted, once.');
  const refutedAt = history.indexOf(refutations[0]);
  const { tree } = refutations[0].input.task;
  const gateBefore = history.slice(0, refutedAt).findLast(({ effect }) => effect === 'runGate');
  assert.deepEqual([gateBefore.input.tree, gateBefore.output.green], [tree, true]);
  assert.deepEqual([history[refutedAt + 1].effect, history[refutedAt + 1].input.tree], ['runReproducers', tree]);

  const lastRuling = history.findLast(({ output }) => output.findings);
  const isRepaired = history.indexOf(lastGreen) > history.indexOf(lastRuling);
  assert(
    isRepaired || ['not-reproduced', 'rebutted'].includes(lastRuling.output.findings[0].state),
    'Every finding is settled.',
  );
  assert(isRepaired || champion === tree, 'Only the repair of a finding replaces a refuted champion.');

  const [gate, report] = history.slice(-2);
  assert.deepEqual([gate.effect, gate.input.tree, gate.output.green], ['runGate', champion, true]);
  assert.equal(report.input.ending.status, 'complete');
}
