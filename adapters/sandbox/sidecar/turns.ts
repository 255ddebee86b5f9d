import type { Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { NetworkRules } from '../network/rules.ts';
import { holdServices, isHeld, untilFree } from '../network/services.ts';

const YIELDING_CHECK_MS = 50;

export interface Turns {
  beforeStart(): Promise<void>;
  /** Resolves when the job may use the service on this port. */
  beforeUse(port: number, connection: Socket): Promise<void>;
}

/** Keeps other jobs away from a shared service, such as a database, while a test run has it. */
export function createTurns({ services, turn }: NetworkRules): Turns {
  let holding: Promise<{ cleared: Promise<void> }> | undefined;
  function hold(): Promise<{ cleared: Promise<void> }> {
    holding ??= holdServices(services).then(() => ({ cleared: setTimeout(3 * YIELDING_CHECK_MS) }));
    return holding;
  }
  return {
    async beforeStart() {
      if (turn === 'holds') await hold();
    },
    async beforeUse(port, connection) {
      if (!services.includes(port)) return;
      if (turn !== 'yields') return (await hold()).cleared;
      await untilFree([port]);
      void cutOnceHeld(port, connection);
    },
  };
}

async function cutOnceHeld(port: number, connection: Socket): Promise<void> {
  while (!connection.destroyed && !(await isHeld(port))) await setTimeout(YIELDING_CHECK_MS);
  connection.destroy(new Error('A test run has the service now.'));
}
