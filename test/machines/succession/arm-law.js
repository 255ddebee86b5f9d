import { emit, nextEvent, start } from '../../support/law.js';

/**
 * An arm runs generation 0, then only a successor that was minted, or a generation that was deferred. Each run has a
 * new id and is settled. A pause, or the last generation, holds the arm until a resume settles that run again.
 */
export function* generations({ arm, ...settings }) {
  let successor = null;
  for (let count = 1; ; count += 1) {
    const turn = { id: `run-${count}`, generation: successor?.generation ?? 0, successor };
    yield start('runGeneration', turn);
    let event = yield* hear();
    while (event.type === 'resume') event = yield* hear();

    const outcome = yield* settle(turn, event.output);
    if (outcome.decision === 'closed') return;
    if (outcome.decision === 'minted') successor = outcome.successor;
    if (outcome.decision === 'deferred') yield* hear();
  }

  /** An unpause counts only when it answers a hold, and only once. */
  function* settle({ id, generation }, run) {
    for (let unpause = false; ; ) {
      yield start('succession', { arm, ...settings, run, wanted: true, unpause });
      const { type, output } = yield* hear();
      if (type === 'resume') continue;
      yield emit({ type: 'arm.settled', run: id, generation, ...output });
      if (!['paused', 'exhausted'].includes(output.decision)) return output;
      ({ unpause } = yield* hear());
    }
  }

  /** A resume may reword the objective and change the limit, whenever it comes. */
  function* hear() {
    const event = yield nextEvent;
    if (event.type === 'resume') settings = { objective: event.objective, generations: event.generations };
    return event;
  }
}
