/** Bounds how many test runs share the machine. A run's timeout starts only once it has its slot. */
export interface ScoringSlots {
  share<Result>(name: string, run: () => Promise<Result>): Promise<Result>;
  /** Runs with no other test run beside it. */
  alone<Result>(run: () => Promise<Result>): Promise<Result>;
  /** Lets a run that waits to share go before the others, and take a spare slot. */
  hurry(name: string): void;
  hasQueue(): boolean;
}

interface Turn {
  name?: string;
  slots: number;
  /** How many slots may be taken once it has started. */
  room: number;
  isUrgent?: boolean;
  start(): void;
}

export function createScoringSlots(count: number, spare = 0): ScoringSlots {
  const all = count + spare;
  const queue: Turn[] = [];
  let taken = 0;

  function advance(): void {
    const next = queue.find(({ isUrgent }) => isUrgent) ?? queue[0];
    if (!next || taken + next.slots > next.room) return;
    queue.splice(queue.indexOf(next), 1);
    taken += next.slots;
    next.start();
    advance();
  }

  async function inTurn<Result>(turn: Omit<Turn, 'start'>, run: () => Promise<Result>): Promise<Result> {
    await new Promise<void>((start) => {
      queue.push({ ...turn, start });
      advance();
    });
    try {
      return await run();
    } finally {
      taken -= turn.slots;
      advance();
    }
  }

  return {
    share: (name, run) => inTurn({ name, slots: 1, room: count }, run),
    alone: (run) => inTurn({ slots: all, room: all }, run),
    hurry(name) {
      for (const turn of queue) if (turn.name === name) Object.assign(turn, { isUrgent: true, room: all });
      advance();
    },
    hasQueue: () => queue.length > 0,
  };
}
