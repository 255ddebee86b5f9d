import { lstatSync } from 'node:fs';
import { orUndefined } from '../../errors/or-undefined.ts';
import { namesIn } from '../parts/paths.ts';

/** The names that tell which toolchains a project uses. */
const TELLING_NAMES = [
  ...(['Cargo.toml', 'uv.lock', 'package-lock.json', 'pnpm-lock.yaml'] as const),
  ...(['go.mod', 'go.sum', 'go.work', 'go.work.sum'] as const),
  ...(['pom.xml', 'mvnw', 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'] as const),
];
export type TellingName = (typeof TELLING_NAMES)[number];

const TELLING: ReadonlySet<string> = new Set(TELLING_NAMES);
const MOST_REMEMBERED = 50_000;
// A second change within one tick of the file system's clock leaves the folder's time as it is. Some tick in seconds.
const SETTLED_MS = 50;

const listed = new Map<string, { identity: string; names: string[] }>();

/** The regular files with such a name in a folder. Every job asks this of hundreds, and few of them change. */
export function tellingFilesIn(folder: string): string[] {
  const stats = orUndefined(() => lstatSync(folder));
  if (!stats) return [];
  const identity = `${stats.ino} ${stats.ctimeMs}`;
  const known = listed.get(folder);
  if (known?.identity === identity) return known.names;
  const isSettled = stats.ctimeMs % 1000 !== 0 && Date.now() - stats.ctimeMs > SETTLED_MS;
  const isFile = (name: string) => orUndefined(() => lstatSync(`${folder}/${name}`).isFile());
  const names = namesIn(folder).filter((name) => TELLING.has(name) && isFile(name));
  if (listed.size >= MOST_REMEMBERED) listed.clear();
  if (isSettled && stats.isDirectory()) listed.set(folder, { identity, names });
  return names;
}
