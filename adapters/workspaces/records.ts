import { readFileSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { sha256 } from '../../actors/records/hash.ts';
import { orUndefined } from '../errors/or-undefined.ts';

const BOOT_TOLERANCE_S = 10;

/** The pool's records are not flushed, and one that a crash tore counts as absent. */
export const readRecord = <Value>(path: string): Value | undefined =>
  orUndefined(() => JSON.parse(readFileSync(path, 'utf8')));

export const writeRecord = (path: string, value: unknown): void => writeFileSync(path, JSON.stringify(value));

export const bootTime = (): number => Math.round(Date.now() / 1000 - uptime());

/** Files from before a power loss may be incomplete, whatever their record says. */
export const isThisBoot = ({ boot }: { boot: number }): boolean => Math.abs(boot - bootTime()) < BOOT_TOLERANCE_S;

export const nameFor = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 16);
