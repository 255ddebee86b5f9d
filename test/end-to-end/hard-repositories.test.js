import { execFileSync, execSync } from 'node:child_process';
import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ARITHMETIC, phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving, until } from '../support/campaigns.js';
import { checkoutBytes } from '../support/rounds.js';
import { createRepository, git, scratchFolder, writeFiles } from '../support/scratch.js';

// The real adapter, with less patience for a signer than its half minute.
vi.mock('../../adapters/git/user-repository.ts', async (original) => {
  const { createRepository } = await original();
  return { createRepository: (options) => createRepository({ ...options, signTimeoutMs: 300 }) };
});

const AS_SOMEONE = ['-c', 'user.name=Someone', '-c', 'user.email=someone@example.com'];
const SEARCH =
  'git for-each-ref; git log --all --reflog -p; git stash list -p; git cat-file --batch-all-objects --batch';

const AWKWARD = {
  'src/notes "é" $x.md': Buffer.from('```js\ncode\n```\n'),
  'src/image.bin': Buffer.from([0, 255, 13, 10, 26, 0]),
  'src/latin.txt': Buffer.from('café\n', 'latin1'),
  'src/tool': Buffer.from('#!/bin/sh\n'),
};

/** A dirty, detached, linked worktree of a shallow clone, with a stash, held locks and no identity. */
function awkwardCheckout() {
  vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null');
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  onTestFinished(vi.unstubAllEnvs);
  const root = scratchFolder();
  const user = join(root, `the user's "földer"`);
  const origin = createRepository(
    { ...ARITHMETIC, 'src/old.txt': 'Moves.\n', 'src/gone.txt': 'Goes.\n', 'held/case.txt': 'HELD-OUT\n' },
    join(root, 'origin'),
  );
  git(origin, 'commit', '--allow-empty', '-qm', 'Second');
  const [clone, repo] = [join(user, 'clone'), join(user, 'linked trée')];
  git(root, 'clone', '-q', '--depth', '1', `file://${origin}`, clone);
  git(clone, 'config', 'core.autocrlf', 'input');
  git(clone, 'worktree', 'add', '-q', '--detach', repo);
  writeFiles(repo, { 'src/keep.sh': 'STASHED\n' });
  git(repo, ...AS_SOMEONE, 'stash', '-q');
  writeFiles(repo, { 'src/triple.sh': 'STAGED\n' });
  git(repo, 'add', '.');
  writeFiles(repo, { 'src/keep.sh': 'DIRTY\n' });
  const locks = [
    git(repo, 'rev-parse', '--path-format=absolute', '--git-path', 'index.lock'),
    join(clone, '.git/config.lock'),
  ];
  writeFiles('/', Object.fromEntries(locks.map((path) => [path, ''])));
  return { user, repo, state: join(root, `stäte 'of' "it"`) };
}

test('from an awkward checkout, units that use and search Git stay blind, and their bytes reach the checkpoint', async () => {
  const arena = awkwardCheckout();
  const before = checkoutBytes(arena.user);
  const rivalsDone = new Set();
  let found = '';
  async function generate({ unit, cwd }) {
    const unitGit = (...args) => git(cwd, ...AS_SOMEONE, ...args);
    if (unit === '01') {
      await until(() => rivalsDone.size === 2);
      found = execSync(SEARCH, { cwd, encoding: 'latin1' });
    } else if (unit === '02') {
      writeFiles(cwd, { ...solution('double', 'RIVAL'), ...AWKWARD, 'src/windows.txt': 'one\r\ntwo\r\n' });
      chmodSync(join(cwd, 'src/tool'), 0o755);
      renameSync(join(cwd, 'src/old.txt'), join(cwd, 'src/new.txt'));
      rmSync(join(cwd, 'src/gone.txt'));
      unitGit('switch', '-qc', 'mine');
      unitGit('add', '-A');
      unitGit('commit', '-qm', 'RIVAL');
      rivalsDone.add(unit);
    } else if (unit === '03') {
      writeFiles(cwd, { 'src/double.sh': 'echo 2 # RIVAL\n' });
      unitGit('stash', '-q');
      unitGit('stash', 'apply', '-q');
      rivalsDone.add(unit);
    }
  }
  const malformed = { outcome: { status: 'answered', text: 'Sure!', structured: { findings: 7 } } };
  const asked = new Set();
  const script = (turn) => {
    if (turn.round === 'generate') return generate(turn);
    const isFirstAsk = asked.size < asked.add(`${turn.round} ${turn.unit}`).size;
    const answersBadly = turn.round === 'refute' && (turn.unit === '01' || (turn.unit === '02' && isFirstAsk));
    return answersBadly || turn.question === 'brief' ? malformed : undefined;
  };
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'], holdout: 'held' })]);

  const { status, turns, eventsOf } = await runScripted(arena, script, { plan });

  expect(status).toBe('complete');
  expect(checkoutBytes(arena.user)).toEqual(before);
  expect(
    eventsOf('campaign.noted')
      .map(({ message }) => message)
      .join('\n'),
  ).toMatch(/left out: src\/keep.sh, src\/triple.sh/);
  expect(found).toContain('FITNESS');
  expect(found).not.toMatch(/RIVAL|HELD-OUT|STASHED|STAGED|DIRTY/);

  const [generation, refutation] = eventsOf('round.ended').map(({ ranking }) =>
    Object.fromEntries(ranking.map((result) => [result.unit, result])),
  );
  expect(generation['03']).toMatchObject({ status: 'RED', tally: { passed: 1, total: 3 } });
  expect([refutation['01'].status, refutation['02'].status]).toEqual(['MALFORMED', 'GREEN']);
  expect(turns.filter(({ round }) => round === 'refute')).toHaveLength(12);
  expect(turns.filter(({ question }) => question === 'brief')).toHaveLength(3);

  for (const [path, bytes] of Object.entries(AWKWARD))
    expect(execFileSync('git', ['cat-file', 'blob', `GOLD/sums:${path}`], { cwd: arena.repo })).toEqual(bytes);
  expect(git(arena.repo, 'show', 'GOLD/sums:src/windows.txt')).toBe('one\ntwo');
  expect(git(arena.repo, 'diff', '--summary', '-M', 'HEAD', 'GOLD/sums').split(/\n */)).toEqual(
    expect.arrayContaining([
      'delete mode 100644 src/gone.txt',
      'rename src/{old.txt => new.txt} (100%)',
      'create mode 100755 src/tool',
    ]),
  );
  expect(git(arena.repo, 'diff', 'HEAD', 'GOLD/sums', '--', 'src/keep.sh', 'src/triple.sh', 'held')).toBe('');
});

test('with a submodule and a signer that hangs, the winner stays pending and is committed later with no new call', async () => {
  const arena = createArena();
  const { root, repo } = arena;
  const module = createRepository({ 'ready.sh': 'true\n' }, join(root, 'module'));
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', module, 'vendor');
  git(repo, 'commit', '-qm', 'Add a submodule');
  writeFiles(root, { signer: '#!/bin/sh\nexec sleep 600\n' });
  chmodSync(join(root, 'signer'), 0o755);
  git(repo, 'config', 'gpg.program', join(root, 'signer'));
  git(repo, 'config', 'commit.gpgSign', 'true');
  const before = checkoutBytes(repo);
  const plan = planOf(undefined, { gate: 'sh vendor/ready.sh' });

  const pending = await runScripted(arena, solving, { plan });
  expect(pending).toMatchObject({ status: 'pending-checkpoint', message: expect.stringMatching(/Signing.*no answer/) });
  expect(checkoutBytes(repo)).toEqual(before);

  git(repo, 'config', 'commit.gpgSign', 'false');
  const { status, turns } = await runScripted(arena, solving, { plan });
  expect([status, turns.filter(({ phase }) => phase === 'double')]).toEqual(['complete', []]);
  expect(git(repo, 'diff', '--name-only', 'main', 'GOLD/sums')).toBe('src/double.sh');
});

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 3\n`;

test.each([
  ['a tag that leaves no room for any GOLD tag', { change: ['tag', 'GOLD'] }, /beside refs\/tags\/GOLD,/],
  ["the campaign's branch", { change: ['branch', 'campaign/sums'] }, /campaign\/sums/],
  ['a name with a slash', { plan: planOf(undefined, { name: 'a/b' }) }, /name.*slash/s],
  ['an id with two dots', { plan: planOf([phaseOf('double', ['..'])]) }, /id.*"\.\."/s],
  [
    'a missing LFS object',
    {
      files: { '.gitattributes': '*.bin filter=lfs\n', 'a.bin': POINTER },
      change: ['config', 'filter.lfs.process', 'git-lfs filter-process'],
    },
    /a\.bin.*git lfs pull/,
  ],
])('%s is refused before any call, and no ref moves', async (_, { files, change, plan = planOf() }, message) => {
  const arena = createArena(files);
  if (change) git(arena.repo, ...change);
  const state = () => [checkoutBytes(arena.repo), git(arena.repo, 'for-each-ref')];
  const [before, calls] = [state(), []];

  const refusal = runScripted(arena, (turn) => void calls.push(turn), { plan });

  await expect(refusal).rejects.toMatchObject({ isRefusal: true, message: expect.stringMatching(message) });
  expect([calls, state(), existsSync(join(arena.state, 'probes'))]).toEqual([[], before, false]);
});
