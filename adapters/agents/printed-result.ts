import { fstatSync, readSync } from 'node:fs';
import { withDescriptor } from '../disk/disk-files.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { asObject, parseJson } from '../text/json.ts';
import { type Dialect, isEventLine } from './dialect.ts';

const NEWLINE = 0x0a;

/** A result after which the program has begun nothing new. */
export interface PrintedResult {
  /** Where its line starts in the output. */
  offset: number;
  isAnswer: boolean;
  at: number;
}

/** Returns the function that reads what a call has added to its output, and gives the result that stands. */
export function followOutput(path: string, startedAt: number, dialect: Dialect): () => PrintedResult | undefined {
  let offset = 0;
  let printed: PrintedResult | undefined;
  let lookedAt: number | undefined;

  function readOn(descriptor: number): void {
    const { size, mtimeMs } = fstatSync(descriptor);
    const buffer = Buffer.alloc(Math.max(size - offset, 0));
    let rest = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
    // File times come from a coarser clock than ours.
    const writtenAt = Math.max(startedAt, Math.ceil(mtimeMs));
    while (rest.length > 0) {
      const length = rest.indexOf(NEWLINE) + 1 || rest.length;
      const line = rest.toString('utf8', 0, length);
      const parsed = isEventLine(line) && line.trimEnd().endsWith('}') ? parseJson(line) : undefined;
      // A last line with no end may be half written.
      if (parsed === undefined && !line.endsWith('\n')) break;
      const event = asObject(parsed);
      const outcome = dialect.read([event], writtenAt)?.outcome;
      rest = rest.subarray(length);
      if (dialect.isAtWork(event)) printed = undefined;
      if (outcome) {
        // Once a child has written after it, the file's time is not the result's. What the program measured is nearer.
        const isBuried = rest.toString('utf8', 0, 100).trim() !== '' && typeof event.duration_ms === 'number';
        const measured = isBuried ? Math.max(startedAt + Number(event.duration_ms), lookedAt ?? 0) : writtenAt;
        printed = { offset, isAnswer: outcome.status === 'answered', at: Math.min(measured, writtenAt) };
      }
      offset += length;
    }
    lookedAt = writtenAt;
  }

  return () => {
    orUndefined(() => withDescriptor(path, readOn), ['ENOENT']);
    return printed;
  };
}
