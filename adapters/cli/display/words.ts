import { formatTally, type Place, type UnitResult } from '../../../index.ts';
import { plainText } from '../../text/plain-text.ts';

const LONGEST_QUOTE = 300;

/** Text from an agent or a user as part of one line. */
export function inline(text: string, longest = LONGEST_QUOTE): string {
  const letters = [
    ...plainText(text.slice(0, longest * 8))
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  return letters.length > longest ? `${letters.slice(0, longest - 1).join('')}…` : letters.join('');
}

export const tokenCount = (tokens: number): string => `${scaled(tokens, ['', 'k', 'M', 'G'])} tokens`;

export const byteSize = (bytes: number): string => scaled(bytes, [' B', ' kB', ' MB', ' GB', ' TB']);

/** `4:07` or `1:04:07`. */
export function countdown(ms: number): string {
  const seconds = Math.max(Math.ceil(ms / 1000), 0);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(seconds % 60)}`;
}

export function timeOfDay(time: number): string {
  const date = new Date(time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(':');
}

/** Local time, with the date unless it is today. */
export function moment(time: number, now: number): string {
  const day = (at: number): string => new Date(at).toDateString().slice(0, 10);
  return day(time) === day(now) ? timeOfDay(time) : `${day(time)} ${timeOfDay(time)}`;
}

/** An exit code alone counts no tests. */
export const tallied = (tally: UnitResult['tally']): string =>
  tally && tally.format !== 'exit' ? `, ${formatTally(tally)}` : '';

export const placeName = ({ phase, lineage, generation }: Place): string =>
  `${phase ?? 'final'}${lineage === undefined ? '' : `/${lineage}`}${generation > 0 ? ` gen ${generation}` : ''}`;

const twoDigits = (value: number): string => String(value).padStart(2, '0');

function scaled(value: number, suffixes: string[]): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), suffixes.length - 1);
  return `${Number((value / 1000 ** power).toPrecision(3))}${suffixes[power]}`;
}

/** Rows with their cells lined up. Figures, from the column `firstFigure` on, go to the right. */
export function inColumns(rows: string[][], firstFigure = Number.POSITIVE_INFINITY): string[] {
  const widths = rows[0]?.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const padded = (cell: string, column: number): string =>
    cell[column < firstFigure ? 'padEnd' : 'padStart'](widths?.[column] ?? 0);
  return rows.map((row) => row.map(padded).join('  ').trimEnd());
}
