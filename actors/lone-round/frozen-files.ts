import { join } from 'node:path';
import { sha256 } from '../records/hash.ts';
import type { Disk } from './trusted-files.ts';

/** Candidates by their hashes. Units run unconfined, so a copy on disk is checked before it is believed. */
export interface FrozenFiles {
  keep(bytes: Uint8Array, isExecutable: boolean): string;
  isIntact(hash: string): boolean;
  copy(hash: string, path: string, write: (path: string, bytes: Uint8Array) => void): void;
}

export function createFrozenFiles({ files, marks }: Disk, folder: string): FrozenFiles {
  const inMemory = new Map<string, Uint8Array>();

  function bytesOf(hash: string): Uint8Array | undefined {
    const bytes = inMemory.get(hash) ?? files.readBytes(join(folder, hash));
    return bytes && sha256(bytes) === hash ? bytes : undefined;
  }

  return {
    keep(bytes, isExecutable) {
      const hash = sha256(bytes);
      if (!bytesOf(hash)) files.writeDurably(join(folder, hash), bytes);
      if (isExecutable) marks.makeExecutable(join(folder, hash));
      inMemory.set(hash, bytes);
      return hash;
    },
    isIntact: (hash) => bytesOf(hash) !== undefined,
    copy(hash, path, write) {
      write(path, bytesOf(hash) ?? new Uint8Array());
      if (marks.isExecutable(join(folder, hash))) marks.makeExecutable(path);
    },
  };
}
