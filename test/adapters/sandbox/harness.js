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
  const harness = scratchJobs({ PATH: process.env.PATH, HOME: home, ROOT: root, ...environment(root) }, root);
  const describe = (command, confinement, overrides) =>
    harness.describe(command, {
      cwd: workspace,
      confinement: { writable: [workspace], readable: [], hidden: [state, checkout], ...confinement },
      ...overrides,
    });
  const run = (command, ...rest) => harness.run(command, describe(command, ...rest));
  return { ...harness, home, state, workspace, describe, run };
}
