import { stripVTControlCharacters } from 'node:util';

/** Text from a user or an agent, with nothing left that a terminal would obey. Line breaks and tabs stay. */
export const plainText = (text: string): string =>
  stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');

/** The same as part of one line. Where it is too long its middle goes, since a question tends to come last. */
export function oneLine(text: string, longest: number): string {
  const letters = [...plainText(text).replace(/\s+/g, ' ').trim()];
  if (letters.length <= longest) return letters.join('');
  const end = Math.floor(longest / 3);
  return `${letters.slice(0, longest - end - 3).join('')} … ${letters.slice(-end).join('')}`;
}
