import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.js';
import { prints, withHome } from './home-harness.js';

const RAN = '#!/bin/sh\nprintf ran';
const HOLDER = 'DB_PASSWORD="SECRET"';
const LOOK = 'grep -Rs "SECRE[T]" ~';
const outputOf = async (folder, files, env) => (await withHome(files, [folder], env).run(`tool; ${LOOK}`)).stdout;

describe.skipIf(!hasSandbox)('a folder that is kept by hand', () => {
  test.each([
    ['a shared library', 'own', { 'own/libfoo.so': '', 'own/notes': 'SECRET', 'own/deploy/prod.sh': HOLDER }],
    ['a compiled program', 'own', { 'own/jq': '\x7fELF', 'own/lib/notes': 'SECRET' }],
    ['the name shims', 'own/shims', { 'own/notes': 'SECRET' }],
    ['an include', 'own/bin', { 'own/include/a.h': '', 'own/lib/notes': 'SECRET', 'own/bin/notes': 'SECRET' }],
    ['its place in ~/.local/lib', 'bin', { '.local/lib/own/db.py': HOLDER, '.local/lib/own/notes': 'SECRET' }],
  ])('is not opened by %s', async (_, folder, files) => {
    expect(await outputOf(folder, { [`${folder}/tool`]: RAN, ...files })).toBe('ran');
  });

  test('is not opened by LD_LIBRARY_PATH', async () => {
    const files = { 'bin/tool': prints('../own/lib/a.so'), 'own/lib/a.so': 'ran', 'own/lib/notes': 'SECRET' };
    expect(await outputOf('bin', files, (home) => ({ LD_LIBRARY_PATH: `${home}/own/lib` }))).toBe('ran');
  });

  test.each(['own', 'own/bin'])("is not opened by an agent's program in %s", async (folder) => {
    const files = { [`${folder}/agent`]: `${RAN}; ${LOOK}`, [`${folder}/notes`]: 'SECRET' };
    const { run, home } = withHome(files, [folder]);
    expect((await run([join(home, folder, 'agent')])).stdout).toBe('ran');
  });

  test('keeps its programs when a part of it is too large to sort', async () => {
    const large = Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`bin/large/${n}.py`, 'SECRET']));
    expect(await outputOf('bin', { 'bin/tool': RAN, ...large })).toBe('ran');
  });

  test('shows nothing for a file that a script reads into its shell, or for a script that is kept back', async () => {
    const files = {
      'bin/tool': RAN,
      'bin/deploy': '#!/bin/sh\n. ~/private/exports.sh; tar c ~/project',
      'bin/backup': `#!/bin/sh\n${HOLDER} node ~/project/a.js`,
      'private/exports.sh': 'OWN=SECRET',
      'project/a.js': 'SECRET',
    };
    expect(await outputOf('bin', files)).toBe('ran');
  });
});

describe.skipIf(!hasSandbox)('a program on PATH gets its code, and no secret', () => {
  const clone = { 'src/tool/.git/HEAD': '', 'src/tool/keys.json': 'SECRET', 'src/tool/test/a.js': 'SECRET' };
  const loading = (path, near = 'bin') => ({ [`${near}/tool`]: prints(path), [join(near, path)]: 'ran' });
  test.each([
    ['a package beside it', 'bin', loading('own/__init__.py')],
    ['node_modules beside it', 'bin', loading('node_modules/a/data')],
    ['a Perl module beside it', 'bin', loading('Util.pm')],
    ['a library in ~/lib', 'bin', { ...loading('../lib/libf.so'), 'lib/notes': 'SECRET' }],
    ["pip's packages in ~/.local", '.local/bin', loading('../lib/python3.12/site-packages/a/data', '.local/bin')],
    ['its clone', 'src/tool/bin', { ...clone, ...loading('../own/__init__.py', 'src/tool/bin') }],
    ['a linked clone', 'bin', { ...clone, 'bin/tool': '-> ../src/tool/tool', ...loading('own/a.py', 'src/tool') }],
    [
      'a package that npm linked',
      'npm/bin',
      {
        ...clone,
        ...loading('../dist/a.js', 'src/tool/bin'),
        'src/tool/package.json': '{}',
        'npm/bin/tool': '-> ../lib/node_modules/tool/bin/tool',
        'npm/lib/node_modules/tool': '-> @/src/tool',
      },
    ],
    [
      'an editable install',
      'bin',
      {
        ...clone,
        'bin/tool': '-> ../venv/bin/tool',
        'venv/bin/tool': prints('../../src/tool/a.py'),
        'venv/pyvenv.cfg': 'version = 3',
        'venv/lib/python3.12/site-packages/tool.pth': '@/src/tool\n',
        'src/tool/a.py': 'ran',
      },
    ],
    [
      'a script that it starts without exec',
      'bin',
      { 'bin/tool': '#!/bin/sh\nsh $HOME/opt/own/cli.sh', 'opt/own/cli.sh': 'printf ran', 'opt/own/notes': 'SECRET' },
    ],
    [
      'a folder that it adds to a search path',
      'bin',
      { 'bin/tool': '#!/bin/sh\nPYTHONPATH=~/.local/share/own; cat $PYTHONPATH/a.py', '.local/share/own/a.py': 'ran' },
    ],
    ['a .NET', 'dotnet', { ...loading('sdk/8/a.json', 'dotnet'), 'dotnet/host/fxr/8/a.so': '' }],
    ['a Gradle', 'own/bin', { ...loading('../lib/a.properties', 'own/bin'), 'own/lib/gradle-launcher-9.jar': '' }],
  ])('%s', async (_, folder, files) => {
    expect(await outputOf(folder, files)).toBe('ran');
  });

  test('with its data, where `make install` put a compiled program', async () => {
    const files = { ...loading('../share/own/data', 'own/bin'), 'own/bin/cc': '\x7fELF', 'own/include/a.h': '' };
    const { run, home } = withHome(files, ['own/bin']);
    chmodSync(join(home, 'own/bin/cc'), 0o755);
    expect((await run('tool')).stdout).toBe('ran');
  });
});
