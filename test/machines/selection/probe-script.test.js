import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { probeScript, probesInTurn, runsIn } from '../../../machines/selection/probe-script.ts';
import { shellCommand } from '../../../machines/shell-command.ts';
import { createRepository, git, writeFiles } from '../../support/scratch.js';

const outputsOf = (cwd, probes, seconds = 60) =>
  runsIn(spawnSync('sh', ['-c', probeScript(probes, seconds)], { cwd, encoding: 'utf8' }).stdout).map(
    ({ output }) => output,
  );

test('each probe gets the committed files, and one that fails or hangs has no output', () => {
  const cwd = createRepository({ word: 'kept\n' });

  expect(
    outputsOf(cwd, ['echo new > word; touch extra', 'cat word; ls', 'echo a; exit 3', 'if', 'pwd -P', 'cat']),
  ).toEqual(['', 'kept\nword', null, null, '.', '']);
  expect(outputsOf(cwd, ['(while :; do echo new >word; sleep 0.05; done) & wait', 'sleep 0.2; cat word'], 2)).toEqual([
    null,
    'kept',
  ]);
});

test('a probe that commits, or checks out another commit, changes no later one', () => {
  const cwd = createRepository({ word: 'kept\n' });
  const commit = 'echo new > word; git -c user.name=probe -c user.email=probe@example.com commit -qam new';

  expect(outputsOf(cwd, [commit, 'cat word', `git checkout -q --detach; ${commit}`, 'cat word'])).toEqual([
    '',
    'kept',
    '',
    'kept',
  ]);
});

test('a probe that checks out another branch leaves that branch where it was', () => {
  const cwd = createRepository({ word: 'old\n' });
  git(cwd, 'checkout', '-qb', 'candidate');
  writeFiles(cwd, { word: 'new\n' });
  git(cwd, 'commit', '-qam', 'Change the word');

  expect(outputsOf(cwd, ['git checkout -q main; cat word', 'git show main:word; cat word'])).toEqual([
    'old',
    'old\nnew',
  ]);
});

test('whatever a probe prints stays its own output', () => {
  const cwd = createRepository({ word: '' });
  const text = fc
    .array(fc.constantFrom('exit 0', 'top /', '|', '\n', "'", '$(x)', 'é', '\\', ' a'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(text, { maxLength: 4 }), (texts) => {
      expect(
        outputsOf(
          cwd,
          texts.map((each) => shellCommand('printf', '%s', each)),
        ),
      ).toEqual(texts.map((each) => each.trimEnd()));
    }),
    { seed: 15, numRuns: 15 },
  );
});

test('units take turns, a probe runs once, and all fit in one argument', () => {
  const longest = Array.from({ length: 10 }, (_, unit) =>
    Array.from({ length: 5 }, (__, nth) => `${unit}${nth}${"'".repeat(1990)}`),
  );

  expect(
    probesInTurn([
      ['a', 'b'],
      ['c', 'a', 'd'],
    ]),
  ).toEqual(['a', 'c', 'b', 'd']);
  expect(Buffer.byteLength(probeScript(probesInTurn(longest), 1))).toBeLessThan(128 * 1024);
});
