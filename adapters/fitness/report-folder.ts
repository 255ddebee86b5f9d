import { lstat, readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { countJunit } from './formats/junit.ts';
import { addUp, emptyCount, type TestCount } from './formats/test-count.ts';
import { lastPart } from './formats/whole-files.ts';
import type { Run } from './printed-runs.ts';

const MAX_BYTES = 64 * 2 ** 20;
const MAX_FOLDER_BYTES = 4 * MAX_BYTES;

/** What stands beside the JUnit file, in the one folder outside its workspace that a check may write. */
export const KEPT = {
  stamp: 'started',
  preload: 'list-tests.cjs',
  jestMark: 'jest-listed',
  spacedScripts: 'spaced-scripts',
  javaReports: 'java',
} as const;

export interface ReportFolder {
  /** The file that `CAMPAIGN_JUNIT_PATH` names. */
  junit?: Run;
  /** The files that Maven or Gradle wrote in the workspace. */
  java?: Run;
  spacedScripts?: Set<string>;
  isJestVerbose: boolean;
}

/** The code under test could write here: a link would lead out of its sandbox, and a pipe would never end. */
export async function readReportFolder(junitPath: string): Promise<ReportFolder> {
  const beside = (name: string) => join(dirname(junitPath), name);
  const [junit, java] = [await countFile(junitPath), await countFolder(beside(KEPT.javaReports))];
  const list = await statOf(beside(KEPT.spacedScripts));
  const spaced =
    list?.isFile() && list.size <= MAX_BYTES ? await readFile(beside(KEPT.spacedScripts), 'utf8') : undefined;
  return {
    junit: junit && { ...junit, format: 'junit' },
    java: java && { ...java, format: 'junit', producer: 'junit' },
    spacedScripts: spaced === undefined ? undefined : new Set(spaced.split('\n').map(lastPart)),
    isJestVerbose: (await statOf(beside(KEPT.jestMark))) !== undefined,
  };
}

const statOf = (path: string) => lstat(path).catch(() => undefined);
const refused = (problem: string): TestCount => ({ ...emptyCount(), unfinished: `its JUnit report ${problem}` });

/** Undefined when the command wrote no report. */
async function countFile(path: string): Promise<TestCount | undefined> {
  const file = await statOf(path);
  if (!file || (file.isFile() && file.size === 0)) return undefined;
  if (!file.isFile()) return refused('is not a plain file');
  if (file.size > MAX_BYTES) return refused('is over the limit of 64 MiB');
  const bytes = await readFile(path).catch(() => undefined);
  return bytes ? countJunit(new TextDecoder().decode(bytes)) : refused('cannot be read');
}

async function countFolder(root: string): Promise<TestCount | undefined> {
  const counts: TestCount[] = [];
  const paths = [root];
  let bytes = 0;
  for (const path of paths) {
    const entry = await statOf(path);
    if (entry?.isDirectory())
      for (const name of (await readdir(path).catch(() => [])).sort()) paths.push(join(path, name));
    if (!entry?.isFile()) continue;
    bytes += entry.size;
    if (bytes > MAX_FOLDER_BYTES) return refused('files are over the limit of 256 MiB');
    counts.push((await countFile(path)) ?? refused('is empty'));
  }
  return counts.length > 0 ? addUp(counts) : undefined;
}
