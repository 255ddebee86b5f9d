import { join } from 'node:path';
import { judgeReading } from '../../../machines/round/verdict.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

/** What a finished test command leaves behind. */
export function outputOf({ stdout = '', stderr = '', junit, ...job }, folder = scratchFolder()) {
  writeFiles(folder, { stdout, stderr, ...(junit === undefined ? {} : { 'junit.xml': junit }) });
  const paths = { stdoutPath: join(folder, 'stdout'), stderrPath: join(folder, 'stderr') };
  return { job: { outcome: 'exited', exitCode: 0, ...paths, ...job }, junitPath: join(folder, 'junit.xml') };
}

export function summarize(reading) {
  const { status, tally } = judgeReading(reading, {});
  return tally ? `${status} ${tally.passed}/${tally.total}` : status;
}
