import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../../errors/or-undefined.ts';

const MOST_LINES = 200;

type Fate = 'reached' | 'blocked';

export type NoteTraffic = (fate: Fate, entry: string) => void;

const trafficPath = (folder: string): string => join(folder, 'traffic');

/** Only a job with a network of its own has a log. */
export const startTrafficLog = (folder: string): void => writeFileSync(trafficPath(folder), '');
export const hasTrafficLog = (folder: string): boolean => existsSync(trafficPath(folder));

/** Keeps in a job's folder where it tried to connect, each place once. */
export function createTrafficLog(folder: string): NoteTraffic {
  const noted = new Set<string>();
  return (fate, entry) => {
    const line = `${fate} ${entry}\n`;
    if (noted.size >= MOST_LINES || noted.has(line) || !/^[\w.:[\]-]{1,260}$/.test(entry)) return;
    noted.add(line);
    // A full disk must not cut the job off.
    orUndefined(() => appendFileSync(trafficPath(folder), line));
  };
}

/** As entries of `sandbox.network`. */
export const readTraffic = (folder: string, fate: Fate): string[] =>
  (orUndefined(() => readFileSync(trafficPath(folder), 'utf8'), ['ENOENT']) ?? '')
    .split('\n')
    .flatMap((line) => (line.startsWith(`${fate} `) ? line.slice(fate.length + 1) : []));
