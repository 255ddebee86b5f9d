import { existsSync } from 'node:fs';
import { CampaignError } from '../../../../machines/errors.ts';
import { asObject, type JsonObject } from '../../../text/json.ts';
import { readTextFile } from '../../../text/read-text-file.ts';

const MOST_BYTES = 2 ** 24;

/** Empty when there is none. A broken file is an error, or the call could go to another backend than the user's. */
export const readSettingsText = (path: string): string =>
  existsSync(path) ? readTextFile(path, 'settings file', MOST_BYTES) : '';

export function readSettings(path: string, format: string, parse: (text: string) => unknown): JsonObject {
  const text = readSettingsText(path);
  try {
    return text.trim() ? asObject(parse(text)) : {};
  } catch (error) {
    // The parsers' own messages quote the file, which may hold a key.
    const { line, message } = error as Error & { line?: number };
    const position = /at position (\d+)/.exec(message)?.[1];
    const number = line ?? (position && text.slice(0, Number(position)).split('\n').length);
    const where = number ? `, at line ${number}` : '';
    throw new CampaignError('BAD_INPUT', `The settings file ${path} is not valid ${format}${where}. Correct it.`);
  }
}

export const onlyKeys = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key)));
