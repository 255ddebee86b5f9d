import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crateManifest } from '../support/registries.js';
import { createRepository, git, writeFiles } from '../support/scratch.js';
import { createUser, RUSTUP } from './projects.js';

test.each([
  ["in the user's cache", undefined],
  ['fetched by setup', 'cargo fetch'],
])('a test in the sandbox builds a Git dependency that is %s', async (_, setup) => {
  const user = createUser({ programs: ['cargo'], env: () => RUSTUP, project: { '.gitignore': 'target\n' } });
  // `setup` can reach no server, so the repository comes with the project, as a bundle to unpack.
  const source = join(user.root, 'answer');
  // Large files are lent as links, also from what `setup` fetched.
  const crate = {
    'Cargo.toml': crateManifest('answer'),
    'src/lib.rs': 'pub const N: i32 = 42;',
    noise: randomBytes(400_000),
  };
  git(createRepository(crate, source), 'bundle', 'create', join(user.repo, 'answer.bundle'), 'HEAD', 'main');
  writeFiles(user.repo, {
    'Cargo.toml': `${crateManifest('app')}[dependencies]\nanswer = { git = "file://${source}" }\n`,
    'src/main.rs': 'fn main() { println!("{}", answer::N); }',
  });
  await user.shell(`cargo fetch && rm -rf '${source}' ${setup ? '~/.cargo' : ''}`);

  const fetch = setup && `git clone -q answer.bundle '${source}' && ${setup} && rm -rf '${source}'`;
  expect(await user.runTest({ setup: fetch, test: 'cargo run -q' })).toBe('42\n');
});
