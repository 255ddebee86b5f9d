import { dirname, join } from 'node:path';
import { refuse } from '../../machines/optimizer/refusal.ts';
import type { Checkout } from '../ports/checkout.ts';
import type { Clock } from '../ports/clock.ts';
import type { LedgerDisk } from '../ports/ledger-disk.ts';

interface LedgerPorts {
  disk: LedgerDisk;
  checkout: Checkout;
  clock: Clock;
}

export const FROZEN = 'campaign.json';
export const RECORDS = 'experiments.jsonl';
export const MARKER = 'pending.json';
/** The fleets' state folder. */
export const FLEET_FOLDER = 'fleet';
export const RESULT = 'result.json';
export const LOCK = 'ledger.lock';
/** The fingerprint of each tracked file outside the scope, read only to name the ones that changed. */
export const MANIFEST = 'tracked-files.json';

export const ATTEMPTS_FOLDER = 'attempts';
export const attemptFolder = (iteration: number): string => `${ATTEMPTS_FOLDER}/${iteration}`;

/** A numeric campaign's folder, with the ports that reach it. */
export interface RunFolder extends LedgerPorts {
  /** The absolute path of the folder, or of something in it. */
  path(...parts: string[]): string;
}

/** `folder` is absolute, with its links resolved. It need not exist yet. */
export function runFolder(ports: LedgerPorts, folder: string): RunFolder {
  const file = pathsDownTo(folder).find((path) => ports.disk.size(path) !== undefined);
  if (file) refuse(`${folder} cannot be a run folder, since ${file} is a file.`);
  return { ...ports, path: (...parts) => join(folder, ...parts) };
}

const pathsDownTo = (path: string): string[] => (dirname(path) === path ? [] : [...pathsDownTo(dirname(path)), path]);
