import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runCommand, runScripted } from '../support/campaigns.js';
import { git, writeFiles } from '../support/scratch.js';

const GATE = `git describe | grep ^v1
git diff --check origin/main...HEAD
test -z "$(git status --short)"
if git log --format=%s main..HEAD | grep -E '.{73}'; then exit 1; fi`;

test('a gate that reads history holds in each phase, and in a fresh clone of the result', async () => {
  const arena = createArena();
  git(arena.repo, 'tag', '-a', 'v1', '-m', 'Release');
  const script = ({ round, phase }) => {
    if (round === 'generate') return { files: solution(phase) };
    if (round === 'repair') return { files: solution(phase, 'with no space at the end') };
  };
  const plan = planOf([phaseOf('double'), phaseOf('triple', ['direct'], { needs: ['double'] })], { gate: GATE });

  const { status, turns } = await runScripted(arena, script, { plan });

  expect([status, turns.some(({ round }) => round === 'repair')]).toEqual(['complete', true]);
  git(arena.root, 'clone', '-q', arena.repo, 'clone');
  const inClone = `set -e; git checkout -q GOLD/sums; ${GATE}`;
  expect(execSync(inClone, { cwd: join(arena.root, 'clone'), encoding: 'utf8' })).toMatch(/^v1-2-g/);
});

const THREE_PHASES = [
  phaseOf('double'),
  phaseOf('triple', ['direct'], { needs: ['double'] }),
  phaseOf('quadruple', ['direct'], { needs: ['triple'] }),
];
const solving = ({ round, phase }) => (round === 'generate' ? { files: solution(phase) } : undefined);

test('a gate that reads each commit sees every checkpoint as one', async () => {
  const gate = `for commit in $(git rev-list main..HEAD); do
test "$(git diff --name-only $commit~ $commit | wc -l)" -le 1
done`;

  const { status, turns } = await runScripted(createArena(), solving, { plan: planOf(THREE_PHASES, { gate }) });

  expect([status, turns.filter(({ round }) => round === 'repair')]).toEqual(['complete', []]);
});

test('a checkpoint that would be one commit too many for the gate is not made', async () => {
  const arena = createArena();
  const gate = 'test "$(git rev-list --count main..HEAD)" -le 2';

  const { status } = await runScripted(arena, solving, { plan: planOf(THREE_PHASES, { gate }) });

  expect([status, git(arena.repo, 'rev-list', '--count', 'main..campaign/sums')]).toEqual(['paused', '2']);
});

test('no checkpoint in the history of a workspace has the held-out tests', async () => {
  const arena = createArena({ 'held/secret.sh': 'true # made-up secret\n' });
  const gate = 'for commit in $(git rev-list --all); do test -z "$(git ls-tree $commit held)"; done';
  const phases = THREE_PHASES.with(2, { ...THREE_PHASES[2], holdout: 'held' });

  const { status } = await runScripted(arena, solving, { plan: planOf(phases, { gate }) });

  expect(status).toBe('complete');
});

test('a candidate that a filter rejects fails alone, and the winner is committed through it', async () => {
  const arena = createArena({ '.gitattributes': 'src/*.key filter=seal\n', '.gitignore': '.env\n' });
  writeFiles(arena.repo, { '.env': 'MODE=test\n' });
  git(arena.repo, 'config', 'filter.seal.clean', 'key=$(grep ^key=) && echo "$key" | base64');
  git(arena.repo, 'config', 'filter.seal.smudge', 'base64 -d');
  const script = ({ round, unit }) =>
    round === 'generate'
      ? { files: { ...solution('double'), 'src/a.key': unit === '01' ? 'junk\n' : 'key=made-up\n' } }
      : undefined;
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'] })], {
    include: ['.env'],
    gate: 'grep -q MODE .env',
  });

  const { status, eventsOf } = await runScripted(arena, script, { plan });

  expect(status).toBe('complete');
  expect(eventsOf('round.ended')[0].ranking.find(({ unit }) => unit === '01')).toMatchObject({
    status: 'PROTECTED',
    reason: expect.stringMatching(/src\/a\.key.*seal/),
  });
  expect(arena.show('src/a.key')).toBe(btoa('key=made-up\n'));
  expect(git(arena.repo, 'diff', '--name-only', 'main', 'GOLD/sums')).toBe('src/a.key\nsrc/double.sh');
});

test.each(['run', 'plan'])('`%s` checks every --include before any call', async (command) => {
  const arena = createArena({ '.gitignore': '.env\n' });
  writeFiles(arena.repo, { '.env': 'MODE=test\n' });
  const flags = ['--gate', 'true', '--no-sandbox', '--include', 'absent', '--include', '.env'];

  const { code, stderr } = await runCommand(arena, [command, 'Multiply the numbers', ...flags]);

  expect([code, stderr]).toEqual([2, expect.stringMatching(/"absent" matches nothing/)]);
});
