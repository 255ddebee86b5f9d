import assert from 'node:assert/strict';
import { answers, GREEN, RED, REFUSED, reproductions, rounds, rulings, unit } from './model.js';

// The twelve steps know of no interruption, so the paths on which the user dismisses a finding have laws of their own.

const BARRED = unit('RED', 9, { barredBy: 'earlier' });

/** Whatever holds the squad back may be dismissed, in any state. */
function dismissals({ context: { progress } }) {
  const standing = progress.findings.filter(({ isUsersRuling }) => !isUsersRuling).map(({ id }) => id);
  const bar = progress.champion ? progress.gate?.barredBy : !progress.isReprieved && progress.best?.barredBy;
  return [...standing, ...(bar ? [bar] : [])].map((id) => ({ type: 'DISMISS', findings: [id] }));
}

/** Only the first run of the gate has the reproducer. */
const firstThen = (barred, free) => (input, snapshot) =>
  (snapshot.context.progress.serial === 5 ? barred : free)(input, snapshot);

const gates = (...results) => answers(({ key, tree }) => results.map((it) => ({ key, tree, tally: null, ...it })));

export const dismissalParts = [
  {
    name: 'findings that the user dismisses',
    effects: {
      round: rounds({ repair: [[GREEN], [RED], REFUSED] }),
      runReproducers: reproductions(['open', 'open']),
      ruleOnFindings: rulings(['upheld']),
    },
  },
  {
    name: 'a finding that is dismissed just before it would be set aside',
    isLastGeneration: true,
    effects: { round: rounds({ repair: [[RED]] }), runReproducers: reproductions(['open']) },
  },
  {
    name: 'a dismissed reproducer in the gate',
    effects: {
      round: rounds({ repair: [[RED]] }),
      runGate: firstThen(gates({ green: false, barredBy: 'earlier' }), gates({ green: true }, { green: false })),
    },
  },
  {
    name: 'a dismissed reproducer that no candidate passed',
    effects: {
      round: rounds({ generate: [[BARRED], [{ ...BARRED, wasCut: true }]], repair: [[RED]] }),
      runGate: gates({ green: true }, { green: false }),
    },
  },
].map((part) => ({ ...part, repairs: 1, events: dismissals }));

export function checkDismissals({ log, snapshot: { output } }) {
  const dismissed = new Set();
  const running = new Map();
  let [gate, refuted] = [];
  for (const { event, effect, id, input, emitted } of log) {
    if (event?.type === 'DISMISS') for (const finding of event.findings) dismissed.add(finding);
    if (event?.actorId === 'gate') gate = event.output;
    if (event?.output?.kind === 'refute') refuted = true;
    running.delete(event?.actorId);
    if (emitted?.finding !== undefined) assert(!dismissed.has(emitted.finding), "The user's ruling was overturned.");
    if (!effect) continue;
    const abandoned = [...running.values()];
    running.clear();
    running.set(id, input.key);
    assert.equal(abandoned.length > 0, effect === 'withdrawWork', 'Agents were left running, or ended for nothing.');
    for (const key of abandoned) assert(input.keys.includes(key), 'Agents were left running.');
    for (const { id, state } of (input.work ?? input.task)?.findings ?? [])
      assert(!dismissed.has(id) || state === 'rebutted', 'A dismissed finding is paid for.');
  }
  if (!output) return;
  const { status, progress } = output;
  for (const { id, state } of progress.findings) assert(!dismissed.has(id) || state === 'rebutted');
  if (status === 'complete') {
    assert.deepEqual([gate.tree, gate.green, refuted], [progress.champion.tree, true, true], 'It is not proven.');
    assert(!progress.champion.wasCut, 'Work that was cut has won.');
  } else if (progress.findings.length > 0 && progress.findings.every(({ id }) => dismissed.has(id)))
    assert(progress.isReprieved, 'Nothing stands against it, yet it is owed no turn.');
}
