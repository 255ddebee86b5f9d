import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { CampaignError } from '../../machines/errors.ts';

const refusal = (what: string, cause: string): CampaignError => new CampaignError('BAD_INPUT', `The ${what} ${cause}`);

/** A file that a person wrote, as UTF-8 text with no byte-order mark and with plain line feeds. */
export function readTextFile(path: string, what: string, mostBytes: number): string {
  let bytes: Uint8Array;
  try {
    bytes = statSync(path).size > mostBytes ? new Uint8Array(mostBytes + 1) : readFileSync(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'does not exist. Check the path.' : `cannot be read: ${message}`;
    throw refusal(`${what} ${path}`, cause);
  }
  return textOf(bytes, `${what} ${path}`, mostBytes);
}

/** The same from a stream, which is read no further than the limit. */
export async function readTextStream(
  stream: AsyncIterable<Uint8Array>,
  what: string,
  mostBytes: number,
): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > mostBytes) break;
    }
  } catch (error) {
    throw refusal(what, `cannot be read: ${(error as Error).message}`);
  }
  return textOf(Buffer.concat(chunks), what, mostBytes);
}

function textOf(bytes: Uint8Array, what: string, mostBytes: number): string {
  if (bytes.length > mostBytes) throw refusal(what, `is larger than the limit of ${mostBytes} bytes. Shorten it.`);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  if (isUtf8(bytes) && !text.includes('\0')) return text;
  const line = text.slice(0, text.search(/[\ufffd\0]/)).split('\n').length;
  throw refusal(what, `is not UTF-8 text, from line ${line}. Save it as UTF-8.`);
}
