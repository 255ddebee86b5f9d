import { expect, test } from 'vitest';
import { siteOf } from '../../adapters/worker/site.ts';
import { openCampaign } from '../adapters/git/fixture.js';
import { scratchJobs } from '../adapters/jobs/harness.js';
import { crateManifest } from '../support/registries.js';
import { createRepository } from '../support/scratch.js';
import { createUser, RUSTUP } from './projects.js';

const generating = (text) =>
  `fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", ${text}).unwrap(); println!("cargo:rerun-if-env-changed=MADE"); }`;
const MADE = 'include!(concat!(env!("OUT_DIR"), "/made.rs"))';
const PROJECT = {
  '.gitignore': 'target\nCargo.lock\n',
  '.cargo/config.toml': '[source.crates-io]\nreplace-with = "kept"\n[source.kept]\ndirectory = "vendor"\n',
  'Cargo.toml': `${crateManifest('app')}[dependencies]\nanswer = "1"\n`,
  'build.rs': generating('"1"'),
  'src/main.rs': `fn main() { println!("{} {}", answer::ANSWER, ${MADE}); }`,
  'vendor/answer/.cargo-checksum.json': '{"files":{},"package":null}',
  'vendor/answer/Cargo.toml': crateManifest('answer'),
  'vendor/answer/build.rs': generating('std::env::var("MADE").unwrap_or("42".into())'),
  'vendor/answer/src/lib.rs': `pub const ANSWER: i32 = ${MADE};`,
};

/** Returns the function that runs a command on the project with some files changed, after one trusted run. */
async function warmed(files) {
  const user = createUser({ programs: ['cargo'], env: () => RUSTUP, project: { ...PROJECT, ...files } });
  const place = { repo: createRepository({}, user.repo), state: `${user.root}/state` };
  const { jobs, run } = scratchJobs(user.env, user.root);
  const { lease, amend, workspaces } = await openCampaign(place, {
    origin: {},
    pool: { jobs, sandbox: { env: user.env } },
  });
  async function runOn(changes, command = 'cargo run') {
    const workspace = await lease('k', { tree: await amend(changes), isCommitted: true, mayWarm: true });
    const { cwd, provided } = siteOf(workspace);
    const confinement = {
      ...provided,
      writable: [workspace.path],
      readable: workspace.readable,
      hidden: [place.state],
    };
    const { stdout, stderr } = await run(command, { cwd, confinement });
    await workspaces.keepCache('k');
    return {
      printed: stdout.trim(),
      compiled: [...stderr.matchAll(/Compiling (\w+)/g)].map(([, name]) => name).sort(),
    };
  }
  expect(await runOn({})).toEqual({ printed: '42 1', compiled: ['answer', 'app'] });
  return runOn;
}

test("Cargo builds a dependency once, and the project's own crates every time", async () => {
  const runOn = await warmed();
  expect(await runOn({ 'build.rs': generating('"2"') }, 'cargo run; git status --short')).toEqual({
    printed: '42 2',
    compiled: ['app'],
  });
  expect((await runOn({ 'build.rs': 'fn main() {}' })).printed).toBe('');
  expect((await runOn({}, 'target/debug/app || echo none')).printed).toBe('none');
});

test('a job can build a dependency again, clean it or overwrite it, and the next job has it as it was', async () => {
  const runOn = await warmed();
  const other = { notes: 'A candidate.' };
  expect((await runOn(other, 'MADE=7 cargo run')).printed).toBe('7 1');
  expect((await runOn(other, 'cargo clean && cargo run')).printed).toBe('42 1');
  await runOn(other, 'for file in $(find target ! -type d); do echo junk >$file; done');
  expect(await runOn(other)).toEqual({ printed: '42 1', compiled: ['app'] });
});

test("a tree that changes a vendored crate or Cargo's settings builds its own", async () => {
  const runOn = await warmed({ 'other/answer/Cargo.toml': crateManifest('answer'), 'other/answer/src/lib.rs': '' });
  expect((await runOn({ 'vendor/answer/src/lib.rs': 'pub const ANSWER: i32 = 5;' })).printed).toBe('5 1');
  const moved = PROJECT['.cargo/config.toml'].replace('"vendor"', '"other"');
  expect((await runOn({ '.cargo/config.toml': moved })).printed).toBe('');
});

test('nothing is put in a folder that Git does not ignore', async () => {
  const runOn = await warmed({ '.gitignore': 'Cargo.lock\n' });
  expect((await runOn({}, 'git status --short')).printed).toBe('');
});
