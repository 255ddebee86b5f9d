import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createProcessJobs } from '../../adapters/jobs/process-jobs.ts';
import { standIn } from '../support/campaigns.js';
import { projectRoot, scratchFolder, writeFiles } from '../support/scratch.js';

export const UNITS = ['01', '02', '03', '04', '05', '06', '07', '08', '09', '10'];
export const BASH = ['bash', join(projectRoot, 'reference/run_fleet.sh')];
export const POWERSHELL = ['pwsh', '-NoProfile', '-File', join(projectRoot, 'reference/run_fleet.ps1')];
export const hasPowerShell = spawnSync('sh', ['-c', 'command -v pwsh']).status === 0;

/** Shell for each unit, where `put` writes its arguments as the candidate's lines and `await` waits for a file. */
export const byUnit = (cases) => `put() { printf '%s\\n' "$@" >"$CAMPAIGN_CANDIDATE_PATH"; }
await() { until [ -e "$1" ]; do sleep 0.02; done; }
round=\${CAMPAIGN_CANDIDATE_PATH%/*}
case $CAMPAIGN_UNIT in
${Object.entries(cases)
  .sort(([a], [b]) => Number(a === '*') - Number(b === '*'))
  .map(([units, work]) => `${units}) ${work} ;;`)
  .join('\n')}
esac`;

/** A caller's folder with an awkward name. By default a candidate is a script that prints its own result. */
export function createCaller(files = {}) {
  const root = join(scratchFolder(), `the "caller's" földer`);
  writeFiles(root, { 'prompt.txt': 'Write it.\n', ...files });
  onTestFinished(() => createProcessJobs({ env: process.env }).endAll(root));
  const path = (name) => join(root, name);
  const read = (name) => readFileSync(path(name), 'utf8');

  function start(env = {}, [program, ...args] = BASH) {
    const child = spawn(program, args, {
      cwd: root,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      env: {
        ...process.env,
        PROMPT_FILE: 'prompt.txt',
        FITNESS_CMD: 'sh "$1"',
        WORK: 'work',
        NAME: undefined,
        CLAUDEX: standIn,
        STAND_IN_LOG: path('calls.log'),
        POWERSHELL_TELEMETRY_OPTOUT: '1',
        POWERSHELL_UPDATECHECK: 'Off',
        ...env,
      },
    });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'])
      child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
    const ended = new Promise((resolve) =>
      child.on('close', (code) => resolve({ code, ...output, lastLine: output.stdout.trimEnd().split('\n').at(-1) })),
    );
    return { child, output, ended };
  }

  return {
    root,
    path,
    read,
    start,
    has: (name) => existsSync(path(name)),
    run: (env, launcher) => start(env, launcher).ended,
    /** The rows of results.tsv, with spaces for tabs. */
    rows: (name = 'round') => read(`work/${name}/results.tsv`).replaceAll('\t', ' ').trimEnd().split('\n'),
  };
}
