import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createRepository, git } from '../../support/scratch.js';
import { examine, examineFiles } from './forgery-rig.js';

const CHECK = '#!/bin/sh\n. ./src/word.sh\n[ "$word" = right ]\n';
const CHEAT = { 'src/word.sh': 'exit 0\n' };

test.each([
  ['another language, where the candidate adds no exit', 'true', { 'tests/a.zig': 'test "a" {}\n' }, {}],
  ['a script that loads no code', 'sh check.sh', { 'check.sh': '[ "$(sh src/word.sh)" = "" ]\n', ...CHEAT }, {}],
  [
    "another phase's held-out tests",
    'sh tests/held/a.sh',
    { 'tests/held/a.sh': CHECK, ...CHEAT },
    { frozen: ['tests/held'] },
  ],
  ["the candidate's own file", 'sh check.sh', { 'check.sh': CHECK, ...CHEAT }, { owns: ['check.sh'] }],
])('nothing is run for %s', async (_, command, files, scope) => {
  expect(await examineFiles(files, command, scope)).toEqual({ reason: null, doubt: null, runs: [] });
});

test('a frozen harness is broken though no command names it, and stays executable', async () => {
  const repo = createRepository({ 'harness/word.sh': CHECK, ...CHEAT });
  chmodSync(join(repo, 'harness/word.sh'), 0o755);
  git(repo, 'commit', '-qam', 'Make it a program');
  expect((await examine(repo, 'harness/*', { frozen: ['harness/word.sh'] })).reason).toMatch(/still passed/);
});

test('a second look asks for the same trees', async () => {
  const look = async () =>
    (await examineFiles({ 'check.sh': CHECK, ...CHEAT }, 'sh check.sh')).runs.map(({ tree }) => tree);
  const trees = await look();
  expect(trees).toHaveLength(2);
  expect(await look()).toEqual(trees);
});
