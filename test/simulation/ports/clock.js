import { setImmediate as nextTurn } from 'node:timers/promises';

export const START = Date.UTC(2030, 0, 1);
// The host saves on the turn after a change, and only then starts the effects that follow from it.
const QUIET_TURNS = 2;

/** A clock that stands still while anything can move, and then jumps to the next alarm. */
export function createVirtualClock() {
  const alarms = new Set();
  let now = START;
  let quietTurns = 0;

  return {
    now: () => now,
    at(time, wake) {
      const alarm = { time, wake };
      alarms.add(alarm);
      return () => alarms.delete(alarm);
    },
    /** Says that more may happen at this same time. */
    stir() {
      quietTurns = 0;
    },
    /** Rings alarms until `isOver`. False if none is left before then, or the next is after `lastTime`. */
    async runUntil(isOver, lastTime) {
      for (;;) {
        quietTurns = 0;
        while (quietTurns++ < QUIET_TURNS) await nextTurn();
        if (isOver()) return true;
        const next = [...alarms].reduce((first, alarm) => (first?.time <= alarm.time ? first : alarm), undefined);
        if (!next || next.time > lastTime) return false;
        alarms.delete(next);
        now = Math.max(now, next.time);
        next.wake();
      }
    },
  };
}
