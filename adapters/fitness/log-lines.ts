import { readFile } from 'node:fs/promises';

// Not every escape code: an unfinished one, printed by the code under test, would swallow the F of FITNESS.
const COLOUR_OR_ERASE = /\p{Cc}(?:\[[\d;:?]*[mGJKhl]|\(B)/gu;

/** A job's log, which is already capped, as lines without colour codes or blank lines. */
export async function readLogLines(path: string): Promise<string[]> {
  const lines = new TextDecoder().decode(await readFile(path)).split(/[\r\n]+/);
  return lines.map((line) => (line.includes('\u001b') ? line.replace(COLOUR_OR_ERASE, '') : line));
}
