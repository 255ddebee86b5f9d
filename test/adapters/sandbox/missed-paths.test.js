import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CANNOT_START } from '../../../actors/ports/withheld.ts';
import { describeWithheld } from '../../../adapters/sandbox/withheld.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { withHome } from './home-harness.js';

const HOLDER = '#!/bin/sh\nDB_PASSWORD=SECRET';
const KEPT = { 'bin/hello': '#!/bin/sh', 'bin/.env': 'SECRET', 'bin/backup': HOLDER, 'libs/keys.json': 'SECRET' };

/** The paths that a red command is told to open, and whether that is certain to be the cause. */
async function adviceFor(command, files = {}) {
  const { run, subject, home, state } = withHome({ ...KEPT, ...files }, ['bin', 'repo/tools'], (home) => ({
    PYTHONPATH: `${home}/libs:${home}/clone`,
  }));
  const confinement = { hidden: [state, join(home, 'repo')] };
  const { stdout, stderr } = await run(command, confinement);
  const red = subject(confinement);
  red.command.argv = ['sh', '-c', command];
  const advice = await describeWithheld(red, { output: stdout + stderr, state, isThorough: true });
  const paths = [...advice.matchAll(/--sandbox-readable (\/\S+)/g)].map(([, path]) => path.replace(home, '~'));
  return { paths, isCertain: advice.startsWith(CANNOT_START) };
}

describe.skipIf(!hasSandbox)('a red command', () => {
  test.each(['test -f missing', 'hello; cat .env', 'echo "not found in $PATH or $PYTHONPATH"', 'ls ~/bin; false'])(
    'is told to open nothing for %s',
    async (command) => expect(await adviceFor(command)).toEqual({ paths: [], isCertain: false }),
  );

  test.each([
    ['a script with a password', 'backup', {}, '~/bin/backup'],
    ["a program in the user's repository", 'true && tool', { 'repo/tools/tool': '#!/bin/sh' }, '~/repo/tools/tool'],
    ['a link to one', 'tool', { 'bin/tool': '-> ../repo/run', 'repo/run': '#!/bin/sh' }, '~/repo/run'],
    ['a wrapper of one', 'tool', { 'bin/tool': '#!/bin/sh\n~/repo/run', 'repo/run': '#!/bin/sh' }, '~/repo/run'],
    [
      'a module with a password',
      'tool',
      { 'bin/tool': '#!/usr/bin/python3\nimport own', 'bin/own.py': 'PASSWORD = "madeup1"' },
      '~/bin/own.py',
    ],
  ])('cannot start %s, and is told of that file alone', async (_, command, files, path) => {
    expect(await adviceFor(command, files)).toEqual({ paths: [path], isCertain: true });
  });

  test('is told of the one package that it missed in a checkout on its search path', async () => {
    const files = { 'clone/.git/HEAD': '', 'clone/own/__init__.py': '', 'clone/keys.json': 'SECRET' };
    expect(await adviceFor('/usr/bin/python3 -c "import own"', files)).toEqual({
      paths: ['~/clone/own'],
      isCertain: false,
    });
  });

  test('is told of a file, and not of the folder around it that its program names too', async () => {
    const files = { 'bin/tool': '#!/bin/sh\nOWN=~/own; cat $OWN/own', 'own/own': '', 'own/keys.json': 'SECRET' };
    expect((await adviceFor('tool', files)).paths).toEqual(['~/own/own']);
  });

  test('that misses a module which is yet to be written is not blamed on the sandbox', async () => {
    const files = { 'bin/tool': '#!/usr/bin/python3\nimport unwritten' };
    expect(await adviceFor('tool', files)).toEqual({ paths: [], isCertain: false });
  });
});
