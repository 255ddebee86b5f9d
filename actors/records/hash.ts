import { createHash } from 'node:crypto';
import type { Check } from '../ports/worker.ts';

export const sha256 = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');

/** Enough of a hash to name a folder or a finding. */
export const shortHash = (hash: string): string => hash.slice(0, 12);

export const digest = (value: unknown): string => sha256(JSON.stringify(value));

/** The same for checks that run the same tests, whatever they expect. */
export const checkName = ({ command, holdouts }: Check): string => shortHash(digest([command, holdouts]));
