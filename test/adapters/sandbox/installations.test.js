import { chmodSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { projectsInSystem, restrictedUnder } from '../../../adapters/sandbox/files/system.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { prints, withHome } from './home-harness.js';

describe.skipIf(!hasSandbox)('a program in the home folder runs, and shows no secret', () => {
  test.each([
    [
      'in ~/bin',
      'bin',
      {
        'bin/tool': prints('part.sh'),
        'bin/part.sh': 'ran',
        'bin/notes': 'SECRET',
        'bin/.env': 'SECRET',
        'lib/a': 'SECRET',
      },
    ],
    ['in the home itself', '.', { tool: '#!/bin/sh\nprintf ran' }],
    [
      "beside cargo's credentials",
      '.cargo/bin',
      { '.cargo/bin/tool': '#!/bin/sh\nprintf ran', '.cargo/credentials.toml': '[registry]\ntoken = "SECRET"' },
    ],
    [
      "in nvm's layout",
      '.nvm/versions/node/v1/bin',
      {
        '.nvm/versions/node/v1/bin/tool': '-> ../lib/node_modules/tool/cli',
        '.nvm/versions/node/v1/lib/node_modules/tool/cli': prints('../other/data'),
        '.nvm/versions/node/v1/lib/node_modules/other/data': 'ran',
      },
    ],
    [
      'behind a shim',
      '.rbenv/shims',
      {
        '.rbenv/shims/tool': '#!/bin/sh\nexec "@/.rbenv/libexec/run"',
        '.rbenv/libexec/run': prints('../version'),
        '.rbenv/version': 'ran',
      },
    ],
    [
      'linked from ~/.local/bin, with an interpreter elsewhere',
      '.local/bin',
      {
        '.local/bin/tool': '-> @/.local/share/pipx/venvs/tool/bin/tool',
        '.local/share/pipx/venvs/tool/bin/tool': '#!@/.local/share/pipx/venvs/tool/bin/python\n',
        '.local/share/pipx/venvs/tool/bin/python': '-> @/pythons/3/bin/python3',
        'pythons/3/bin/python3': prints('../lib/python3.12/data'),
        'pythons/3/lib/python3.12/data': 'ran',
      },
    ],
    [
      "in another project's bin",
      'other/bin',
      {
        'other/bin/tool': prints('../lib/part.sh'),
        'other/lib/part.sh': 'ran',
        'other/lib/db.sh': 'DB_PASSWORD=SECRET',
        'other/bin/passwords.txt': 'SECRET',
        'other/bin/old/prod.sh': 'DB_PASSWORD=SECRET',
        'other/.env': 'SECRET',
        'other/keys.json': 'SECRET',
      },
    ],
    [
      'linked into another checkout',
      'bin',
      {
        'bin/tool': '-> ../src/other/run',
        'src/other/run': '#!/bin/sh\nprintf ran',
        'src/other/.git/HEAD': '',
        'src/other/keys.json': 'SECRET',
      },
    ],
    [
      'beside links to the home and to a key',
      'bin',
      {
        'bin/tool': '#!/bin/sh\nprintf ran',
        'bin/home': '-> ..',
        'bin/key': '-> ../.ssh/id',
        'bin/keys': '-> ../.ssh',
        'bin/.a': '',
      },
    ],
    [
      "started by a wrapper from an agent's folder",
      'bin',
      { 'bin/tool': '#!/bin/sh\nexec "$HOME/.claude/run"', '.claude/run': '#!/bin/sh\nprintf ran' },
    ],
  ])('%s', async (_, folder, files) => {
    const { run } = withHome(files, [folder]);
    expect((await run('tool; grep -Rs SECRET ~')).stdout).toBe('ran');
  });

  test('given by its path, with the files beside it and the program that it wraps', async () => {
    const { run, home } = withHome(
      {
        'agents/run': '#!/bin/sh\ncat "$(dirname "$0")/data"; ~/apps/real/start; grep -Rs "SECRE[T]" ~',
        'agents/data': 'ran ',
        'agents/.env': 'SECRET',
        'apps/real/start': prints('data'),
        'apps/real/data': 'too',
      },
      [],
    );
    expect((await run([join(home, 'agents/run')])).stdout).toBe('ran too');
  });

  test('with what variables and settings name, unless that is the home itself', async () => {
    const files = {
      'certs/ca.pem': 'a',
      'certs/key.pem': 'SECRET',
      'jdk/release': 'b',
      'npm.pem': 'c',
      '.npmrc': 'cafile=@/npm.pem',
    };
    const { run } = withHome(files, [], (home) => ({
      SSL_CERT_FILE: `${home}/certs/ca.pem`,
      JAVA_HOME: `${home}/jdk`,
      PYTHONPATH: `${home}:${home}/.local`,
    }));
    expect((await run('cat $SSL_CERT_FILE $JAVA_HOME/release ~/npm.pem; grep -Rs SECRET ~')).stdout).toBe('abc');
  });

  test('when it is installed between two jobs', async () => {
    const { run, home } = withHome({ 'bin/old': '#!/bin/sh', 'apps/new/run': '#!/bin/sh\nprintf ran' }, ['bin']);
    await run('old');
    symlinkSync('../apps/new/run', join(home, 'bin/new'));
    expect((await run('new')).stdout).toBe('ran');
  });
});

test('a system folder keeps back what others may not read', () => {
  const folder = scratchFolder();
  writeFiles(folder, { passwd: 'a', shadow: 'a', 'ssh/key': 'a', 'ssh/key.pub': 'a', 'private/a': 'a', lock: '' });
  for (const name of ['passwd', 'ssh', 'ssh/key.pub']) chmodSync(join(folder, name), 0o755);
  for (const name of ['shadow', 'ssh/key', 'private', 'lock']) chmodSync(join(folder, name), 0o750);
  expect(restrictedUnder(folder).sort()).toEqual(['private', 'shadow', 'ssh/key'].map((name) => join(folder, name)));
});

test('/opt is no system folder for a checkout that lies in it', () => {
  expect(projectsInSystem(['/opt/team/project'])).toContain('/opt');
  expect(projectsInSystem(['/work/project'])).not.toContain('/opt');
});

test('a checkout some way below a folder like /opt is hidden, and the software beside it is not', () => {
  const opt = scratchFolder();
  writeFiles(opt, { 'acme/a/b/c/d/e/shop/.git/HEAD': '', 'acme/tool/bin/run': '' });
  chmodSync(join(opt, 'acme'), 0o755);
  expect(projectsInSystem([], [opt])).toEqual([join(opt, 'acme/a/b/c/d/e/shop')]);
});

test('a folder in /opt that is too large to search is hidden, unless it is an installation', () => {
  const opt = scratchFolder();
  const files = Object.fromEntries(Array.from({ length: 20_001 }, (_, n) => [n, '']));
  writeFiles(join(opt, 'acme'), { ...files, 'deeper/a': '' });
  chmodSync(join(opt, 'acme'), 0o755);
  expect(projectsInSystem([], [opt])).toEqual([join(opt, 'acme')]);
  renameSync(join(opt, 'acme'), join(opt, 'tool'));
  writeFiles(opt, { 'tool/bin/run': '' });
  expect(projectsInSystem([], [opt])).toEqual([]);
});
