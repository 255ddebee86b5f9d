import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';

const BOOT_TOLERANCE_S = 10;

/** The pool's records are not flushed, and one that a crash tore counts as absent. */
export function readRecord<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

export const writeRecord = (path: string, value: unknown): void => writeFileSync(path, JSON.stringify(value));

export const bootTime = (): number => Math.round(Date.now() / 1000 - uptime());

/** Files from before a power loss may be incomplete, whatever their record says. */
export const isThisBoot = ({ boot }: { boot: number }): boolean => Math.abs(boot - bootTime()) < BOOT_TOLERANCE_S;

export const nameFor = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
