/** Evidence on disk. Reads give `undefined` for a missing file; writes create their folder and are atomic. */
export interface Files {
  read(path: string): string | undefined;
  readBytes(path: string): Uint8Array | undefined;
  /** At most the last `bytes` of a file, or nothing. */
  tail(path: string, bytes: number): string;
  size(path: string): number | undefined;
  write(path: string, content: string | Uint8Array): void;
  /** Also survives a power loss, at the cost of two fsyncs. */
  writeDurably(path: string, content: string | Uint8Array): void;
  /** The same for a new file, without holding up other work while the disk flushes. */
  writeDurablyAside(path: string, content: Uint8Array): Promise<void>;
  /** Durably makes a file, unless its name is taken, and gives whether it did. Of two at once, one does. */
  createDurably(path: string, content: string): boolean;
  makeFolder(path: string): void;
  list(folder: string): string[];
  /** Does nothing when `from` is missing. */
  move(from: string, to: string): void;
  remove(path: string): void;
}
