import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { inspectRepository } from '../git/inspection.ts';
import { createPrograms } from '../processes/programs.ts';
import { sandboxProblem } from '../sandbox/availability.ts';
import { type Checkup, healthy } from './checkup.ts';

const OLDEST_GIT = { major: 2, minor: 36 };

export async function checkGit(env: NodeJS.ProcessEnv): Promise<Checkup> {
  const { stdout } = await promisify(execFile)('git', ['--version'], { env, timeout: 30_000 }).catch(() => ({
    stdout: '',
  }));
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(stdout) ?? [];
  if (version && (Number(major) - OLDEST_GIT.major || Number(minor) - OLDEST_GIT.minor) >= 0)
    return healthy('git', `version ${version}`);
  return {
    name: 'git',
    health: 'broken',
    detail: version ? `version ${version} is too old` : 'git is not on PATH, or does not run',
    fix: `Install Git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later (apt install git).`,
  };
}

/** Never `broken`: the doctor may be called from anywhere. */
export async function checkRepository(folder: string): Promise<Checkup> {
  try {
    const { root, notes } = await inspectRepository(createPrograms(), folder, { commits: true, pushes: false });
    return notes.length === 0
      ? healthy('repository', root)
      : { name: 'repository', health: 'warning', detail: root, fix: notes.join('\n') };
  } catch (error) {
    return {
      name: 'repository',
      health: 'warning',
      detail: 'no campaign can start here',
      fix: (error as Error).message,
    };
  }
}

export async function checkSandbox(isWanted: boolean, env: NodeJS.ProcessEnv): Promise<Checkup> {
  if (!isWanted)
    return { name: 'sandbox', health: 'warning', detail: 'off: agents and their code run unconfined', fix: null };
  const problem = await sandboxProblem(env);
  return problem
    ? { name: 'sandbox', health: 'broken', detail: 'not available', fix: problem }
    : healthy('sandbox', 'bubblewrap works');
}
