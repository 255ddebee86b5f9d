import { execa } from 'execa';
import { inspectRepository } from '../git/inspection.ts';
import { createPrograms } from '../processes/programs.ts';
import { sandboxProblem } from '../sandbox/availability.ts';
import { broken, type Checkup, healthy, warning } from './checkup.ts';

const OLDEST_GIT = { major: 2, minor: 36 };

export async function checkGit(env: NodeJS.ProcessEnv): Promise<Checkup> {
  const { stdout } = await execa('git', ['--version'], { env, extendEnv: false, timeout: 30_000, reject: false });
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(stdout) ?? [];
  if (version && (Number(major) - OLDEST_GIT.major || Number(minor) - OLDEST_GIT.minor) >= 0)
    return healthy('git', `version ${version}`);
  const detail = version ? `version ${version} is too old` : 'git is not on PATH, or does not run';
  return broken('git', detail, `Install Git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later (apt install git).`);
}

/** Never `broken`: the doctor may be called from anywhere. */
export async function checkRepository(folder: string): Promise<Checkup> {
  try {
    const { root, notes } = await inspectRepository(createPrograms(), folder, { commits: true, pushes: false });
    return notes.length === 0 ? healthy('repository', root) : warning('repository', root, notes.join('\n'));
  } catch (error) {
    return warning('repository', 'no campaign can start here', (error as Error).message);
  }
}

export async function checkSandbox(isWanted: boolean, env: NodeJS.ProcessEnv): Promise<Checkup> {
  if (!isWanted) return warning('sandbox', 'off: agents and their code run unconfined');
  const problem = await sandboxProblem(env);
  return problem ? broken('sandbox', 'not available', problem) : healthy('sandbox', 'bubblewrap works');
}
