import { wordOverlap, wordsOf } from '../words.ts';

/** A finding as a reviewer gave it. */
export interface Report {
  title: string;
  detail: string;
  path: string;
  line: number;
  reproducer: string | null;
}

/** At most so many findings with a reproducer are run, ruled on and repaired at once. */
export const MOST_LEADS = 6;

const NEARBY_LINES = 5;
const ALIKE = 0.6;

/** From a here-document or an open quote on, a line may be data. */
const mayOpenText = (line: string): boolean =>
  !/^\s*#/.test(line) && (line.includes('<<') || /["'`]/.test(line.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/g, '')));

/** A script without its comments, indentation, options and names of variables. Two of one shape test the same thing. */
export function shapeOf(script: string): string {
  const lines = script.split('\n');
  const end = lines.findIndex(mayOpenText);
  const [commands, rest] = end < 0 ? [lines, []] : [lines.slice(0, end), lines.slice(end)];
  const plain = commands.map((line) => line.replace(/(^|\s)#[^"']*$|^\s*#.*|^set -u$/, '').trim()).filter(Boolean);
  const variables = plain.flatMap(
    (line) => /^([a-z]\w*)=\S*$|^([a-z]\w*)="?\$\(/.exec(line)?.slice(1).find(Boolean) ?? [],
  );
  const renamed = (name: string): string => (variables.includes(name) ? `v${variables.indexOf(name)}` : name);
  return [...plain.map((line) => line.replace(/^\w+(?==)/, renamed)), ...rest]
    .join('\n')
    .replace(/(?<=\$\{?)\w+/g, renamed);
}

/** What makes two reports the very same one. */
export const identityOf = ({ reproducer, path, line, title, detail }: Report): string =>
  reproducer ?? `${path}:${line} ${wordsOf(`${title} ${detail}`).join(' ')}`;

export const isSameReport = (a: Report, b: Report): boolean =>
  a.reproducer && b.reproducer
    ? shapeOf(a.reproducer) === shapeOf(b.reproducer)
    : a.path === b.path && a.title === b.title && a.detail === b.detail;

export const isNear = (a: Report, b: Report): boolean => a.path === b.path && Math.abs(a.line - b.line) <= NEARBY_LINES;

export const isAlike = (a: Report, b: Report): boolean => likeness(a, b) >= ALIKE;

/** Each next report is the one least like any before it, so the first few cover the most defects. */
export function leastAlikeFirst<Item extends Report>(reports: Item[]): Item[] {
  const rest = reports.map((report) => ({ report, nearest: 0 }));
  return reports.map(() => {
    const least = Math.min(...rest.map(({ nearest }) => nearest));
    const [{ report }] = rest.splice(
      rest.findIndex(({ nearest }) => nearest === least),
      1,
    ) as [(typeof rest)[number]];
    for (const other of rest) other.nearest = Math.max(other.nearest, likeness(report, other.report));
    return report;
  });
}

export const mostAlike = <Item extends Report>(report: Report, leads: Item[]): Item | undefined =>
  leads.toSorted((a, b) => likeness(report, b) - likeness(report, a))[0];

/** From 0 to 1. Scripts say more than prose, and reports about distant places are never alike. */
function likeness(a: Report, b: Report): number {
  if (isSameReport(a, b)) return 1;
  const prose = wordOverlap(`${a.title} ${a.detail}`, `${b.title} ${b.detail}`);
  const scripts = a.reproducer && b.reproducer ? wordOverlap(shapeOf(a.reproducer), shapeOf(b.reproducer)) : prose;
  return ((prose + 2 * scripts) / 3) * (isNear(a, b) ? 0.99 : 0.5);
}
