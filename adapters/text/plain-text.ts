import { stripVTControlCharacters } from 'node:util';

/** Text from a user or an agent, with nothing left that a terminal would obey. Line breaks and tabs stay. */
export const plainText = (text: string): string =>
  stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
