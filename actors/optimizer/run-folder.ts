import { join } from 'node:path';
import type { Checkout } from '../ports/checkout.ts';
import type { Clock } from '../ports/clock.ts';
import type { LedgerDisk } from '../ports/ledger-disk.ts';

export interface LedgerPorts {
  disk: LedgerDisk;
  checkout: Checkout;
  clock: Clock;
}

export const FROZEN = 'campaign.json';
export const RECORDS = 'experiments.jsonl';
export const MARKER = 'pending.json';
export const LOCK = 'ledger.lock';
/** The fingerprint of each tracked file outside the scope, read only to name the ones that changed. */
export const MANIFEST = 'tracked-files.json';

export const attemptFolder = (iteration: number): string => `attempts/${iteration}`;

/** A numeric campaign's folder, with the ports that reach it. */
export interface RunFolder extends LedgerPorts {
  /** The absolute path of the folder, or of something in it. */
  path(...parts: string[]): string;
}

export function runFolder(ports: LedgerPorts, runDir: string): RunFolder {
  const folder = ports.disk.realPath(runDir);
  return { ...ports, path: (...parts) => join(folder, ...parts) };
}
