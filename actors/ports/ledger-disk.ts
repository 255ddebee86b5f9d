import type { Files } from './files.ts';

export interface LedgerLock {
  /** Names this process to anyone who is turned away. Until then, the lock has written nothing. */
  sign(): void;
  release(): void;
}

/** The files of a numeric campaign. Each of these writes is on disk when it returns. */
export interface LedgerDisk extends Files {
  /** Whether anything is there, even a broken link. */
  exists(path: string): boolean;
  /** Throws `LEDGER_REFUSED` while another holds it. */
  lock(path: string): LedgerLock;
  /** Creates a whole file or none, and throws when the path is taken. */
  create(path: string, content: string): void;
  append(path: string, content: string): void;
  removeDurably(path: string): void;
}
