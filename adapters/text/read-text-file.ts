import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { CampaignError } from '../../machines/errors.ts';

/** A file that a person wrote, as UTF-8 text with no byte-order mark and with plain line feeds. */
export function readTextFile(path: string, what: string, mostBytes: number): string {
  const refuse = (cause: string): CampaignError => new CampaignError('BAD_INPUT', `The ${what} ${path} ${cause}`);
  let bytes: Uint8Array;
  try {
    bytes = statSync(path).size > mostBytes ? new Uint8Array(mostBytes + 1) : readFileSync(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw refuse(code === 'ENOENT' ? 'does not exist. Check the path.' : `cannot be read: ${message}`);
  }
  if (bytes.length > mostBytes) throw refuse(`is larger than the limit of ${mostBytes} bytes. Shorten it.`);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  if (isUtf8(bytes) && !text.includes('\0')) return text;
  const line = text.slice(0, text.search(/[\ufffd\0]/)).split('\n').length;
  throw refuse(`is not UTF-8 text, from line ${line}. Save it as UTF-8.`);
}
