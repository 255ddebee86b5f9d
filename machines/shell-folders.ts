import { unquoted } from './shell-command.ts';

/** Spaces are listed, since `\s` would match a byte of a raw path. */
const CHANGE_OF_FOLDER = /(?<![\w./-])(cd +(?:-- +)?)((?:'[^'\n]*'|"[^"\n$]*"|\\.|[^ \t\r\n'"`;&|()<>$\\])+)/g;

export interface ChangeOfFolder {
  folder: string;
  /** Where its word starts in the text. */
  at: number;
}

/** Each `cd` in a command, or in a text that quotes one. */
export const changesOfFolder = (text: string): ChangeOfFolder[] =>
  [...text.matchAll(CHANGE_OF_FOLDER)].map(({ 1: lead = '', 2: word = '', index }) => ({
    folder: unquoted(word),
    at: index + lead.length,
  }));

/** Where paths may start after a `cd`. One in a subshell does not last, so the folders before it stay possible. */
export const afterEntering = (folders: string[], folder: string): string[] => {
  const entered = [folders[0], folders[1], folders.at(-1)].flatMap((from) => (from ? `${from}/${folder}` : []));
  return [...new Set([...folders, ...entered])];
};

/** The folder that a command enters before it does anything else. */
export function startingFolder(command: string): string {
  const [first] = changesOfFolder(command);
  return first && /^\s*cd +(-- +)?$/.test(command.slice(0, first.at)) ? first.folder : '.';
}
