import assert from 'node:assert/strict';
import { test } from 'vitest';
import { supervisorMachine } from '../../../machines/supervisor/machine.ts';
import { FRESH_PROGRESS, missingProof, progressAfter } from '../../../machines/supervisor/progress.ts';
import { stepNumber } from '../../../machines/supervisor/steps.ts';
import { proveInParts } from '../../support/graph.js';
import { nextEvent } from '../../support/law.js';
import { checkDismissals, dismissalParts } from './dismissals.js';
import { twelveSteps } from './law.js';
import { parts, smooth } from './model.js';
import { lacking } from './progress.js';

const STEPS = 'preflight budget context fitness generate score judge integrate gate evidence refute report'.split(' ');

const transitions = new URL('transitions.txt', import.meta.url);

test('on every path a supervisor asks, commissions and reports exactly what the twelve steps require', () => {
  const dismissing = dismissalParts.map((part) => ({ ...withLaw(part), law: undefined, check: checkDismissals }));
  proveInParts(supervisorMachine, { transitions, effects: smooth }, [...parts.map(withLaw), ...dismissing]);
});

test('a supervisor has no effect that could commit: it only reads, commissions rounds and reports', () => {
  assert.deepEqual(Object.keys(supervisorMachine.implementations.actors).sort(), Object.keys(smooth).sort());
});

function withLaw({ repairs, successors, isLastGeneration, ...part }) {
  const clock = { timeoutMs: 10_000, warnAfterMs: 400, cullAfterMs: 500 };
  const first = {
    contractRef: 'contract',
    place: { phase: 'parser', lineage: 'pratt', generation: 0 },
    limits: { repairs, clock, fitnessTimeoutMs: 30, gateTimeoutMs: 7 },
    progress: FRESH_PROGRESS,
    isLastGeneration,
  };
  const inputs = [first];
  const pasts = new Map();
  const continued = new Set();
  return {
    ...part,
    inputs,
    law: (input) => turnOfOneSl(twelveSteps(first), pasts.get(input)),
    check({ input, events, emitted, snapshots, snapshot: { output } }) {
      for (const { step } of emitted.filter(({ type }) => type === 'squad.step'))
        assert.equal(stepNumber(step), STEPS.indexOf(step) + 1);
      for (const { context } of snapshots) assert.deepEqual(missingProof(context.progress), lacking(context.progress));

      // The law holds across supervisors, so each kind of ending is taken up by a fresh one.
      if (!successors || input !== first || !output || output.status === 'complete') return;
      const kind = [output.reason, output.progress.step, output.progress.repairs].join();
      if (continued.has(kind)) return;
      continued.add(kind);
      inputs.push({ ...first, place: { ...first.place, generation: 1 }, progress: progressAfter(output) });
      pasts.set(inputs.at(-1), events);
    },
  };
}

/** The part of a lineage's law up to the next release, once the events of the SL before, if any, have been played. */
function* turnOfOneSl(lineage, past) {
  if (past) {
    const events = [...past];
    let deed;
    while (!deed?.released) deed = lineage.next(deed === nextEvent ? events.shift() : undefined).value;
  }
  let deed = lineage.next().value;
  while (!deed.released) deed = lineage.next(yield deed).value;
  return deed.released;
}
