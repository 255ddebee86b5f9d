import { createHash } from 'node:crypto';

export const sha256 = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');

/** Enough of a hash to name a folder or a finding. */
export const shortHash = (hash: string): string => hash.slice(0, 12);

export const digest = (value: unknown): string => sha256(JSON.stringify(value));
