import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { keptFrom } from '../../../adapters/sandbox/files/file-system.ts';
import { describeWithheld } from '../../../adapters/sandbox/withheld.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { prints, withHome } from './home-harness.js';

const RAN = '#!/bin/sh\nprintf ran';
const HOLDER = '#!/bin/sh\nDB_PASSWORD=SECRET\nprintf backed';
const LOOK = 'grep -Rs SECRET ~';
const many = (folder, text) => Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`${folder}/t${n}`, text]));

describe.skipIf(!hasSandbox)('what lies near a toolchain', () => {
  test.each([
    ['a checkout on PATH', 'tools', { 'tools/tool': RAN, 'tools/.git/HEAD': '', 'tools/deploy/keys': 'SECRET' }],
    ['notes among programs', '.local/bin', { '.local/bin/tool': RAN, '.local/bin/tokens.txt': 'SECRET' }],
    ['many programs', 'big', { ...many('big', RAN), 'big/tool': RAN, 'big/.env': 'SECRET', 'big/a/b': 'SECRET' }],
    ['many notes', 'big', { ...many('big', 'SECRET'), 'big/tool': RAN }],
    [
      'a linked project',
      'bin',
      { 'bin/tool': '-> ../work/app/run', 'work/app/run': RAN, 'work/app/api/.env.local': 'SECRET' },
    ],
    [
      "a link into a checkout's bin",
      'bin',
      { 'bin/tool': '-> ../other/bin/x', 'other/bin/x': RAN, 'other/.git/HEAD': '', 'other/lib/a.yml': 'SECRET' },
    ],
    [
      'a tool that is installed by cloning',
      'bin',
      {
        'bin/tool': '-> ../.own/bin/x',
        '.own/bin/x': prints('../lib/a.sh'),
        '.own/.git/HEAD': '',
        '.own/lib/a.sh': 'ran',
      },
    ],
    [
      'an unpacked tool',
      'zig',
      { 'zig/tool': prints('lib/std/std.zig'), 'zig/lib/std/std.zig': 'ran', 'zig/secrets.yml': 'SECRET' },
    ],
    ['a script with a password', 'bin', { 'bin/tool': RAN, 'bin/backup.sh': HOLDER }],
    ['one among many programs', 'big', { ...many('big', RAN), 'big/tool': RAN, 'big/backup': HOLDER }],
    ['one that a link leads to', 'bin', { 'bin/tool': RAN, 'bin/backup': '-> ../run', run: HOLDER }],
    [
      'one that another starts',
      'bin',
      { 'bin/tool': RAN, 'bin/a': '#!/bin/sh\nexec ~/a', a: '#!/bin/sh\nexec ~/b', b: HOLDER },
    ],
    [
      "a password in an environment's activate",
      'bin',
      {
        'bin/tool': '-> ../envs/a/bin/tool',
        'envs/a/bin/tool': RAN,
        'envs/a/pyvenv.cfg': '',
        'envs/a/bin/activate': 'export DATABASE_URL=postgres://a:SECRET@@localhost/a',
      },
    ],
    [
      'all but the code of a linked project',
      'bin',
      {
        'bin/tool': '-> ../work/app/run',
        'work/app/run': prints('lib/a.py'),
        'work/app/lib/a.py': 'ran',
        'work/app/lib/settings.py': 'PASSWORD = "SECRET"',
        'work/app/lib/__pycache__/settings.pyc': 'SECRET',
        'work/app/config/keys.json': 'SECRET',
      },
    ],
    [
      'all but the code of a project on PATH',
      'app',
      { 'app/tool': prints('node_modules/a/data'), 'app/node_modules/a/data': 'ran', 'app/keys.json': 'SECRET' },
    ],
    [
      'all but the code of a checkout whose bin is on PATH',
      'other/bin',
      {
        ...many('other/lib', RAN),
        'other/.git/HEAD': '',
        'other/bin/tool': '#!/bin/sh\n~/other/lib/t7',
        'other/bin/notes': 'SECRET',
        'other/lib/a/b/c/d/keys': 'SECRET',
        'other/share/keys.json': 'SECRET',
      },
    ],
    [
      'an installation with more secrets than can be masked',
      'big/bin',
      {
        'big/bin/tool': RAN,
        'big/pyvenv.cfg': '',
        ...Object.fromEntries(Array.from({ length: 520 }, (_, n) => [`big/share/.env.${n}`, 'SECRET'])),
      },
    ],
    [
      'conda',
      'conda/bin',
      {
        'conda/bin/tool':
          '#!/bin/sh\ncd ~/conda/envs/a; grep -q C.UTF conda-meta/state && . etc/conda/activate.d/gcc_activate.sh',
        'conda/conda-meta/history': '',
        'conda/.condarc': 'channels:\n - https://me:SECRET@@a.example/x\n',
        'conda/envs/a/conda-meta/state': '{"env_vars":{"OWN":"SECRET","LANG":"C.UTF-8"}}',
        'conda/envs/a/etc/conda/activate.d/env_vars.sh': 'export OWN=SECRET',
        'conda/envs/a/etc/conda/activate.d/gcc_activate.sh': 'printf ran',
      },
    ],
    [
      'version managers',
      '.rbenv/shims',
      {
        '.rbenv/shims/tool': '#!/bin/sh\ngrep -q a.example ~/.pyenv/versions/3/envs/a/pip.conf && printf ran',
        '.rbenv/vars': 'OWN=SECRET',
        '.pyenv/versions/3/envs/a/pip.conf': '[global]\nindex-url=https://me:SECRET@@a.example/simple\n',
        '.nvm/versions/node/v1/bin/node': RAN,
        '.nvm/versions/node/v1/etc/npmrc': '//a.example/:_authToken=SECRET\n',
      },
    ],
    [
      'virtualenvwrapper',
      'envs/a/bin',
      {
        'envs/a/bin/tool': '#!/bin/sh\n. ~/envs/a/bin/postactivate; printf ran',
        'envs/a/pyvenv.cfg': '',
        'envs/a/bin/postactivate': 'A=SECRET',
      },
    ],
  ])('is kept back: %s', async (_, folder, files) => {
    expect((await withHome(files, [folder]).run(`tool; ${LOOK}`)).stdout).toBe('ran');
  });

  test('is kept back if it is a checkout that a variable names, unless that is a toolchain or is listed', async () => {
    const files = {
      ...{ 'other/.git/HEAD': '', 'other/src/a': 'SECRET', 'libs/clone/.git/HEAD': '', 'libs/clone/a': 'SECRET' },
      ...{ 'libs/a.py': 'a', 'vcpkg/.git/HEAD': '', 'vcpkg/b': 'b' },
    };
    const { run, home, subject } = withHome(files, [], (home) => ({
      PYTHONPATH: `${home}/other:${home}/other/src:${home}/libs`,
      VCPKG_ROOT: `${home}/vcpkg`,
    }));
    expect((await run(`cat ~/libs/a.py ~/vcpkg/b; ${LOOK}`)).stdout).toBe('ab');
    expect(keptFrom(subject()).isHidden(join(home, 'other'))).toBe(true);
    expect((await run('cat ~/other/src/a', { readable: [join(home, 'other')] })).stdout).toBe('SECRET');
  });

  test('is kept back from the next job once a password is written in it, and named when a gate is red', async () => {
    const { run, home, state, workspace, subject } = withHome({ 'bin/backup': RAN }, ['bin']);
    const script = join(home, 'bin/backup');
    expect((await run('backup')).stdout).toBe('ran');
    writeFileSync(script, HOLDER);
    const { stderr: output, exitCode } = await run('backup');
    expect(exitCode).toBe(127);
    writeFileSync(join(workspace, 'gate.sh'), 'backup 2>/dev/null');
    for (const clues of [
      { output, isThorough: false },
      { output: '', isThorough: true },
    ])
      expect(await describeWithheld(subject(), { ...clues, state })).toContain(`--sandbox-readable ${script}`);
    expect((await run('backup', { readable: [script] })).stdout).toBe('backed');
  });

  test('is kept back in a search path unless it is code, and so is all of one that is too large to sort', async () => {
    const large = Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`large/${n}.py`, 'SECRET']));
    const files = { 'libs/own/a.py': 'a', 'libs/own/keys.json': 'SECRET', ...large };
    const installed = {
      'target/b-1.dist-info/RECORD': 'b/data,,\n',
      'target/b/data': 'b',
      'target/rows.csv': 'SECRET',
    };
    const { run, home, subject } = withHome({ ...files, ...installed }, [], (home) => ({
      PYTHONPATH: `${home}/libs:${home}/large:${home}/target`,
    }));
    expect((await run(`cat ~/libs/own/a.py ~/target/b/data; ${LOOK}`)).stdout).toBe('ab');
    expect(keptFrom(subject()).suspected).toEqual(
      expect.arrayContaining([join(home, 'libs/own/keys.json'), join(home, 'large')]),
    );
  });

  test('is kept back if it is closed to others, unless all is, or it is named or listed', async () => {
    const files = { 'jdk/a/key': 'SECRET', 'jdk/strict/a': 'a', 'jdk/a/ca.pem': 'b' };
    const { run, home } = withHome(files, [], (home) => ({
      JAVA_HOME: `${home}/jdk`,
      SSL_CERT_FILE: `${home}/jdk/a/ca.pem`,
    }));
    for (const name of Object.keys(files)) chmodSync(join(home, name), 0o600);
    chmodSync(join(home, 'jdk/a'), 0o755);
    chmodSync(join(home, 'jdk/strict'), 0o700);
    expect((await run(`cat ~/jdk/strict/a $SSL_CERT_FILE; ${LOOK}`)).stdout).toBe('ab');
    expect((await run('cat ~/jdk/a/key', { readable: [join(home, 'jdk')] })).stdout).toBe('SECRET');
    rmSync(join(home, 'jdk/a/key'));
    expect((await run('printf ran')).stdout).toBe('ran');
  });

  test("in cargo's [env] is left empty, but for what builds need", async () => {
    const config = '[env]\nDSN = { value = "SECRET", force = true }\nSQLX_OFFLINE = "true"\nCC = "clang"\n';
    const { run } = withHome({ '.cargo/config.toml': config }, []);
    for (const purpose of ['test', 'own-setup'])
      expect((await run('cat ~/.cargo/config.toml', { purpose })).stdout).toMatch(
        /SQLX_OFFLINE = "true"\s+CC = "clang"\s+\[env.DSN]\s+value = ""\s+force = true/,
      );
  });
});

test.skipIf(!hasSandbox)('setup finds every one of many programs, and tests find all that it adds', async () => {
  const { run, state } = withHome({ ...many('.local/bin', RAN), '.local/bin/notes': 'SECRET' }, ['.local/bin']);
  const kept = join(state, 'downloads');
  mkdirSync(kept);
  const count = `ls -L ~/.local/bin | wc -l; ${LOOK}`;
  const add = 'for n in $(seq 250); do cp ~/.local/bin/t99 ~/.local/bin/u$n; done';
  expect((await run(`${add}; ${count}`, { purpose: 'setup', keepsDownloadsIn: kept })).stdout).toBe('500\n');
  expect((await run(`u99; ${count}`, { downloads: [kept] })).stdout).toBe('ran500\n');
});
