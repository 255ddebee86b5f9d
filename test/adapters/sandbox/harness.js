import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { scratchJobs } from '../jobs/harness.js';

/** A scratch home, checkout and state folder, and jobs that are confined to one workspace in the last. */
export function scratchSandbox(files = {}, environment = () => ({})) {
  const root = scratchFolder();
  const [home, checkout, state, workspace] = ['home', 'checkout', 'state', 'state/mine'].map((name) =>
    join(root, name),
  );
  for (const folder of [home, checkout, workspace]) mkdirSync(folder, { recursive: true });
  writeFiles(root, files);
  // Java would otherwise use the home of the account that runs the tests.
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ROOT: root,
    JAVA_OPTS: `-Duser.home=${home}`,
    ...environment(root),
  };
  const harness = scratchJobs(env, root);
  const describe = (command, confinement, overrides) =>
    harness.describe(command, {
      cwd: workspace,
      confinement: { writable: [workspace], readable: [], hidden: [state, checkout], env: ['ROOT'], ...confinement },
      ...overrides,
    });
  const run = (command, ...rest) => harness.run(command, describe(command, ...rest));
  const subject = (confinement) => ({
    folder: join(root, 'jobs/subject'),
    command: { argv: ['sh'], cwd: workspace, env },
    confinement: { writable: [workspace], readable: [], hidden: [state, checkout], ...confinement },
    inherited: env,
    home,
  });
  return { ...harness, home, state, workspace, env, describe, run, subject };
}
