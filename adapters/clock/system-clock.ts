import type { Clock } from '../../actors/ports/clock.ts';

// Timers stand still while the machine sleeps, so a long wait looks at the wall clock again this often.
const LONGEST_TIMER_MS = 15_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  at(time, wake) {
    let timer: NodeJS.Timeout;
    const arm = (): void => {
      timer = setTimeout(
        () => (Date.now() >= time ? wake() : arm()),
        Math.min(Math.max(time - Date.now(), 0), LONGEST_TIMER_MS),
      );
    };
    arm();
    return () => clearTimeout(timer);
  },
};
