import { mkdirSync, mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findProgram } from '../processes/find-program.ts';
import type { Programs } from '../processes/programs.ts';
import { overlayMount } from './files/workspace-mount.ts';
import { isolation } from './isolation.ts';
import { brokenSandbox } from './start-mark.ts';

export const TRIAL_PREFIX = 'trial-';

const WHOLE_MACHINE = ['--dev-bind', '/', '/', '--proc', '/proc'];

// Each of these fails on some file system or kernel that mounts an overlay without complaint.
const LAY = 'mkdir -p low/folder up scratch view && touch low/folder/old low/file low/gone && mknod up/gone c 0 0';
const CHANGE = '[ ! -e gone ] && echo new >>file && rm -r folder && mkdir folder';
const FIND_CHANGES = '[ -s file ] && [ -d folder ] && [ ! -e folder/old ]';

/** The same programs, started in `at`, where they find these folders laid over each other, read-only. */
export function throughOverlay(programs: Programs, env: NodeJS.ProcessEnv, layers: string[], at: string): Programs {
  // Root is used to reading any folder, and Git passes over one that it cannot read.
  const start = inMount(env, 'shared', ['--cap-add', 'CAP_DAC_OVERRIDE', ...overlayMount(layers, at)], at);
  return {
    attempt: (argv, options) => programs.attempt([...start, ...argv], options),
    run: (argv, options) => programs.run([...start, ...argv], options),
  };
}

/** Whether jobs can have overlays in this folder. `remove` gets the name of what the trial left there. */
export async function hasOverlays(
  programs: Programs,
  env: NodeJS.ProcessEnv,
  folder: string,
  remove: (name: string) => Promise<void>,
): Promise<boolean> {
  mkdirSync(folder, { recursive: true });
  const cwd = mkdtempSync(join(folder, TRIAL_PREFIX));
  const [layers, view] = [[join(cwd, 'up'), join(cwd, 'low')], join(cwd, 'view')];
  const asJob = inMount(env, 'relayed', overlayMount(layers, view, join(cwd, 'scratch')), view);
  try {
    return (
      (await programs.attempt(['sh', '-c', LAY], { cwd })).ok &&
      (await programs.attempt([...asJob, 'sh', '-c', CHANGE])).ok &&
      (await throughOverlay(programs, env, layers, view).attempt(['sh', '-c', FIND_CHANGES])).ok
    );
  } finally {
    await remove(basename(cwd));
  }
}

function inMount(env: NodeJS.ProcessEnv, kind: 'shared' | 'relayed', mount: string[], at: string): string[] {
  const bubblewrap = findProgram('bwrap', env.PATH);
  if (!bubblewrap) throw brokenSandbox('bwrap is no longer on PATH.');
  const namespaces = isolation(bubblewrap, { kind, addresses: [] });
  return [...namespaces, '--die-with-parent', ...WHOLE_MACHINE, ...mount, '--chdir', at, '--'];
}
