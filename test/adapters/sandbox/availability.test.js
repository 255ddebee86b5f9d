import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxProblem } from '../../../adapters/sandbox/availability.ts';
import { scratchFolder } from '../../support/scratch.js';
import { scratchJobs } from '../jobs/harness.js';

test('without bubblewrap, the problem names the package and the way round', async () => {
  expect(await sandboxProblem({ PATH: scratchFolder() })).toMatch(/bubblewrap.*--no-sandbox/);
});

test('a bubblewrap that cannot make namespaces is quoted, with the likely cause', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1', { mode: 0o755 });
  expect(await sandboxProblem({ PATH: folder })).toMatch(/No permissions.*user namespaces.*--no-sandbox/);
});

test('without bubblewrap, a confined job is refused and never runs unconfined', async () => {
  const { run } = scratchJobs({ PATH: scratchFolder() });
  const confinement = { writable: [], readable: [], hidden: [] };
  await expect(run(['/bin/true'], { confinement })).rejects.toMatchObject({ code: 'NO_SANDBOX' });
});
