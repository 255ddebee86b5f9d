const PREFIX = 'tripwire-mark';
const MARK = new RegExp(`${PREFIX}-\\d+-\\w+-(?:in|out)`, 'g');

/** What a file prints on entering or leaving a place. */
export const markOf = (file: number, place: string | number, way: 'in' | 'out'): string =>
  `${PREFIX}-${file}-${place}-${way}`;

export const marksIn = (lines: string[]): string[] =>
  lines.flatMap((line) => (line.includes(PREFIX) && line.match(MARK)) || []);

export function readMark(mark: string): { file: number; place: 'loading' | number; isIn: boolean } {
  const [file, place, way] = mark.split('-').slice(-3);
  return { file: Number(file), place: place === 'loading' ? place : Number(place), isIn: way === 'in' };
}
