import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.js';
import { writeFiles } from '../../support/scratch.js';
import { scratchSandbox } from './harness.js';

const CACHE = { 'home/.cargo/registry/cache/own/a.crate': 'crate' };
const LOOK = 'cat ~/.cargo/registry/cache/own/a.crate; printf " $CARGO_NET_OFFLINE"';

describe.skipIf(!hasSandbox)('a package deep in a monorepo', () => {
  test.each([
    ['cd services/eu/api', 'services/eu/api'],
    ['cd services/eu/api', 'services/eu/api/native'],
    ['cd services/eu/api', 'services/eu'],
    [`cd 'our services/it'\\''s/api'`, "our services/it's/api"],
  ])('has its cache after `%s`, with the manifest in %s', async (change, folder) => {
    const { run } = scratchSandbox({
      ...CACHE,
      [`state/mine/${folder}/Cargo.toml`]: '',
      'state/mine/services/eu/api/a': '',
    });
    expect((await run(`${change}; ${LOOK}`)).stdout).toBe('crate true');
    expect((await run(LOOK)).stdout).toBe(' ');
  });

  test('has it for a unit whose prompt quotes the command', async () => {
    const { run, root } = scratchSandbox({ ...CACHE, 'state/mine/services/api/Cargo.toml': '' });
    writeFiles(root, { prompt: 'Make `cd services/api; cargo test` pass.' });
    expect((await run(LOOK, { purpose: 'unit' }, { stdinPath: join(root, 'prompt') })).stdout).toBe('crate ');
  });

  test('gives setup the variables that its own settings refer to', async () => {
    const files = { 'state/mine/services/api/.npmrc': '//a.example/:_authToken=${OWN_ACCESS}\n' };
    const { run } = scratchSandbox(files, () => ({ OWN_ACCESS: 'made-up' }));
    const given = async (purpose) => (await run('cd services/api; printf "$OWN_ACCESS"', { purpose })).stdout;
    expect([await given('own-setup'), await given('setup')]).toEqual(['made-up', '']);
  });

  test('is never outside the workspace', async () => {
    const { run, root, workspace } = scratchSandbox({ ...CACHE, 'other/Cargo.toml': '' });
    symlinkSync(join(root, 'other'), join(workspace, 'link'));
    expect((await run(`cd link; cd ../../other; ${LOOK}`)).stdout).toBe(' ');
  });
});
