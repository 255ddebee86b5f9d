import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Gives Git's output as bytes, since a file name need not be UTF-8. It never refreshes the index. */
export async function readGit(cwd: string, args: string[], env: Record<string, string> = {}): Promise<Buffer> {
  // Inside a hook, the caller's GIT_DIR or GIT_INDEX_FILE would point at another repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH)/.test(name));
  // Not execa: every ledger command comes here, and loading it would make each start 15% slower.
  const { stdout } = await promisify(execFile)('git', ['--no-optional-locks', '-c', 'core.fsmonitor=false', ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
    encoding: 'buffer',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return stdout;
}
