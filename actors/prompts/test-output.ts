import { stripVTControlCharacters } from 'node:util';
import type { Files } from '../ports/files.ts';

/** The folder that a command ran in. It is long, and its reader has the same files elsewhere. */
const WORKSPACE_PATH = /(?<![^\s("'=])[^\s("'=]*\/workspaces\/slots\/\w+\/work\//g;

/** What a command printed, without colours and with paths from the repository's root. */
export const readable = (output: string): string => stripVTControlCharacters(output).replace(WORKSPACE_PATH, '');

/** The last whole lines of a log, read from at most this many bytes. */
export function endOfLog(files: Files, path: string, bytes: number): string {
  const end = files.tail(path, bytes);
  const isCut = (files.size(path) ?? 0) > bytes;
  return readable(isCut ? end.slice(end.trimEnd().indexOf('\n') + 1) : end);
}
