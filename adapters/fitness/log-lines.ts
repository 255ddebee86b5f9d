import { readFile } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';

/** A job's log, which is already capped, as lines without colour codes. */
export async function readLogLines(path: string): Promise<string[]> {
  const text = new TextDecoder().decode(await readFile(path));
  return text.split(/\r\n|[\r\n]/).map((line) => (line.includes('\u001b') ? stripVTControlCharacters(line) : line));
}
