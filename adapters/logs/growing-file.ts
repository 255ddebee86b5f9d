import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

const CHUNK_BYTES = 65_536;

export interface GrowingFile {
  /** The whole lines that were added since the last look. */
  newLines(): Iterable<string>;
  /** The last line, if it has no end yet. */
  rest(): string;
  close(): void;
}

/** Holds one chunk and one line at a time. It keeps to the file that it opened, should another take its name. */
export function openGrowingFile(path: string): GrowingFile {
  const descriptor = openSync(path, 'r');
  const [buffer, decoder] = [Buffer.alloc(CHUNK_BYTES), new StringDecoder()];
  const readOn = (): number => readSync(descriptor, buffer);
  let unended = '';
  return {
    *newLines() {
      for (let length = readOn(); length > 0; length = readOn()) {
        const [first, ...others] = decoder.write(buffer.subarray(0, length)).split('\n');
        const lines = [unended + first, ...others];
        unended = lines.pop() as string;
        yield* lines;
      }
    },
    rest: () => unended,
    close: () => closeSync(descriptor),
  };
}
