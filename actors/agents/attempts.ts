import { join } from 'node:path';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { Limit } from './limits.ts';

/** Where one question stands. Stored, so that a restart goes straight to the current attempt. */
export interface Attempts {
  number: number;
  /** Only the attempts that the model is answerable for. */
  asked: number;
  /** Of the earlier attempts. */
  tokens: number;
  complaint: string | null;
  /** The limit that the current attempt waits or waited for, and since when. */
  wait: { limit: Limit; since: number } | null;
  /** Of the earlier attempts. */
  waitedMs: number;
  /** An earlier attempt was killed from outside. */
  wasKilled: boolean;
  /** The tree that an interrupted attempt left, which this one goes on from. */
  draft?: string;
  /** How many attempts ended in an overload, and when the first of those started. */
  overloads?: { count: number; since: number };
}

const FIRST: Attempts = { number: 1, asked: 1, tokens: 0, complaint: null, wait: null, waitedMs: 0, wasKilled: false };

export const attemptKey = (key: string, { number }: Attempts): string => join(key, `call-${number}`);

export const readAttempts = (evidence: EvidenceFolder, key: string): Attempts =>
  JSON.parse(evidence.read(`${key}/attempts.json`) ?? 'null') ?? FIRST;

export function writeAttempts(evidence: EvidenceFolder, key: string, attempts: Attempts): Attempts {
  evidence.writeDurably(`${key}/attempts.json`, JSON.stringify(attempts));
  return attempts;
}

/** All the time spent on limits before an attempt that started at this time. */
export const waitedBefore = ({ waitedMs, wait }: Attempts, startedAt: number): number =>
  waitedMs + (wait ? Math.max(startedAt - wait.since, 0) : 0);
