import { readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { readFitness } from '../../adapters/fitness/read-fitness.ts';
import { checkJob, junitPathIn, startInTurn } from '../../adapters/worker/check-job.ts';
import { judgeReading } from '../../machines/round/verdict.ts';
import { never, scratchJobs } from '../adapters/jobs/harness.js';
import { projectRoot, scratchFolder, writeFiles } from '../support/scratch.js';
import { programAt, RUSTUP } from './projects.js';

export const RUNNERS = join(projectRoot, 'test/toolchains/runners/node_modules');

/**
 * Runs a command as a check, and reads it once its workspace is gone. `setup` runs first, as the user's would.
 * The verdict has a `summary` such as "RED 2/3".
 */
export async function runCheck(files, command, { expect = {}, env = {}, setup, programs = [], isConfined } = {}) {
  const root = scratchFolder();
  const path = join(root, `workspaces/slots/${process.hrtime.bigint()}/work`);
  writeFiles(path, files);
  const PATH = [...programs.map(programAt).map(dirname), dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  const home = { HOME: join(root, 'home'), GOCACHE: isConfined ? undefined : join(homedir(), '.cache/go-build') };
  writeFiles(home.HOME, { '.profile': '' });
  const { jobs, run } = scratchJobs({ ...home, ...RUSTUP, PATH, LANG: 'C.UTF-8', ...env }, root);
  if (setup) await run(setup, { cwd: path });

  const confine = (purpose, writable) =>
    isConfined ? { purpose, writable, readable: [RUNNERS], hidden: [] } : undefined;
  const folder = join(root, 'the job');
  const started = checkJob({ confine }, 'test', { command, timeoutMs: 300_000 }, folder, { path, readable: [] });
  await (await startInTurn(jobs, started, never)).wait(never);
  rmSync(path, { recursive: true, force: true });

  const job = await (await jobs.adopt(folder)).wait(never);
  const verdict = judgeReading(await readFitness({ job, junitPath: junitPathIn(folder), command }), expect);
  const { status, tally } = verdict;
  const output = readFileSync(job.stdoutPath, 'utf8') + readFileSync(job.stderrPath, 'utf8');
  return { ...verdict, output, summary: tally ? `${status} ${tally.passed}/${tally.total}` : status };
}
