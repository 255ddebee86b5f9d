import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixesFor, sandboxProblem } from '../../../adapters/sandbox/availability.ts';
import { scratchFolder } from '../../support/scratch.js';
import { scratchJobs } from '../jobs/harness.js';

test('without bubblewrap, the problem names the package and the way round', async () => {
  expect(await sandboxProblem({ PATH: scratchFolder() })).toMatch(/bubblewrap.*--no-sandbox/);
});

test('a bubblewrap that cannot make namespaces is quoted, with the likely cause', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1', { mode: 0o755 });
  expect(await sandboxProblem({ PATH: folder })).toMatch(/No permissions.*namespaces.*--no-sandbox/s);
});

test('without bubblewrap, a confined job is refused and never runs unconfined', async () => {
  const { run } = scratchJobs({ PATH: scratchFolder() });
  const confinement = { writable: [], readable: [], hidden: [] };
  await expect(run(['/bin/true'], { confinement })).rejects.toMatchObject({ code: 'INFRASTRUCTURE_FAILED' });
});

test('the fix for Ubuntu is a command that writes a profile for the bubblewrap that was found', () => {
  const [, write, load] = fixesFor({ isContainer: false, appArmorRestricts: true }, '/opt/bin/bwrap');

  expect(write).toMatch(/\| sudo tee \/etc\/apparmor\.d\/bwrap$/);
  expect(execSync(write.replace(/\|.*/, ''), { encoding: 'utf8' })).toBe(
    'abi <abi/4.0>,\ninclude <tunables/global>\nprofile bwrap /opt/bin/bwrap flags=(unconfined) {\n  userns,\n}\n',
  );
  expect(load).toContain('apparmor_parser -r /etc/apparmor.d/bwrap');
});

test('in a container the fix is its options, since no profile can be loaded from inside', () => {
  for (const appArmorRestricts of [false, true]) {
    const fix = fixesFor({ isContainer: true, appArmorRestricts }, '/usr/bin/bwrap').join('\n');
    expect(fix).toMatch(/seccomp=unconfined.*apparmor=unconfined.*systempaths=unconfined/);
    expect(fix).not.toContain('/etc/apparmor.d');
  }
});
