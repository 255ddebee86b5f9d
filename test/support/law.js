import { AssertionError } from 'node:assert';

// A law is a generator that plays the machine's part. It yields each thing that must be done, yields `nextEvent` to
// wait, and returns the output. It says "if and only if": whatever it does not yield, the machine may not do.

export const nextEvent = Symbol('next event');
export const start = (effect, input) => ({ effect, input });
export const emit = (event) => ({ emitted: event });
export const tellParent = (event) => ({ sent: event, to: 'parent' });

/** Starts an effect, and gives its output. */
export function* call(effect, input) {
  yield start(effect, input);
  return (yield nextEvent).output;
}

/** Fails unless, at the start and after each event, the machine did exactly what the law does. */
export function follow(law, { log, snapshots }) {
  for (const [index, { event, deeds }] of turnsOf(log).entries()) {
    const due = [];
    let step = law.next(event);
    for (; !step.done && step.value !== nextEvent; step = law.next()) due.push(step.value);
    const { status, output } = snapshots[index];
    const actual = { ...byKind(deeds), status, output };
    const expected = {
      ...byKind(due),
      status: step.done ? 'done' : 'active',
      output: step.done ? step.value : undefined,
    };
    if (isSame(actual, expected)) continue;
    const { message } = new AssertionError({ actual, expected, operator: 'deepStrictEqual' });
    throw new Error(`The machine (+) broke the law (-) at step ${index}. ${message}`);
  }
}

function turnsOf(log) {
  const turns = [{ deeds: [] }];
  for (const entry of log) {
    if (entry.event) turns.push({ event: entry.event, deeds: [] });
    else turns.at(-1).deeds.push(entry);
  }
  return turns;
}

/** Order counts within a kind. Between kinds it is XState's choice. */
const byKind = (deeds) => ({
  started: deeds.filter(({ effect }) => effect).map(({ effect, input }) => start(effect, input)),
  emitted: deeds.filter(({ emitted }) => emitted),
  sent: deeds.filter(({ sent }) => sent),
});

/** As in a stored snapshot, a key that is undefined is the same as none. */
function isSame(one, other) {
  if (one === other) return true;
  if (!one || !other || typeof one !== 'object' || one.constructor !== other.constructor) return false;
  if (one.length !== other.length) return false;
  for (const key in one) if (!isSame(one[key], other[key])) return false;
  for (const key in other) if (!(key in one) && other[key] !== undefined) return false;
  return true;
}
