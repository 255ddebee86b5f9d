import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readJournal } from '../../adapters/store/journal.ts';
import { createProcessJobs, createReport, readStatus } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { loggedCalls, runCommand, runScripted, solving, startCommand, until } from '../support/campaigns.js';
import { git, writeFiles } from '../support/scratch.js';
import { finishCampaign, reasonsIn, writing } from '../support/sequels.js';

const REBASED = 'campaign/sums-rebased';
const DOUBLE = solution('double')['src/double.sh'];
const UPSTREAM = { 'src/double.sh': 'echo 0\n# Upstream wrote this.\n' };
const RESOLVED = { 'src/double.sh': `${DOUBLE}# Upstream wrote this.\n` };

test('the ending tells of a moved base, and a clean rebase costs no call and moves nothing', async () => {
  const campaign = await finishCampaign({ plan: planOf([phaseOf('double'), phaseOf('triple')]) });
  const { repo, rebase, advance, refs, messages } = campaign;
  const branch = git(repo, 'branch', '--show-current');
  const original = messages(`${branch}..campaign/sums`);
  const idle = await rebase();
  expect([idle.baseMoved, idle.eventsOf('campaign.noted')[0].message]).toEqual([
    undefined,
    expect.stringContaining('nothing to rebase'),
  ]);

  const commit = advance({ NOTES: 'one\n' });
  const told = await runScripted(campaign);
  expect(told.message).toContain('"campaign rebase"');
  expect(createReport(campaign).markdown.split('<details>')[0]).toContain(`${branch} has moved`);
  expect(told.events.at(-1)).toMatchObject({ type: 'campaign.ended', baseMoved: { branch, commit } });

  const before = refs().split('\n');
  writeFiles(repo, { 'draft.txt': 'mine\n' });
  const first = await rebase();
  expect(first).toMatchObject({ status: 'complete', turns: [], checkpoint: { branch: REBASED } });
  expect(first.baseMoved).toBeUndefined();
  expect(first.eventsOf('gate.ran').map(({ green, purpose }) => green && purpose)).toEqual(['phase', 'phase', 'final']);
  expect(refs().split('\n').sort()).toEqual([...before, `${REBASED} ${first.checkpoint.commit}`].sort());
  expect([git(repo, 'rev-parse', `${REBASED}~2`), messages(`${commit}..${REBASED}`)]).toEqual([commit, original]);
  expect(git(repo, 'status', '--short')).toBe('?? draft.txt');
  expect(readStatus(campaign)).toMatchObject({ status: 'complete', base: commit });

  const revised = await campaign.revise(
    { text: 'Document it.' },
    writing(() => ({ 'README.md': 'Sums.\n' })),
  );
  expect(revised.checkpoint.branch).toBe(REBASED);

  // Upstream takes the first checkpoint as a patch of its own.
  const later = advance(solution('double'));
  const second = await rebase();
  expect(second.turns).toEqual([]);
  expect((await campaign.revise({ text: 'Document it.' })).turns).toEqual([]);
  expect(git(repo, 'diff', '--name-only', later, REBASED)).toBe('README.md\nsrc/triple.sh');
  expect(git(repo, 'rev-parse', `${REBASED}~2`, `${REBASED}-1`)).toBe(`${later}\n${revised.checkpoint.commit}`);
});

test('a bad or red new base is refused, and the campaign stays as it was', async () => {
  const campaign = await finishCampaign();
  const { repo, state, rebase, advance } = campaign;
  const stored = () => ['snapshot.json', 'events.jsonl'].map((name) => readFileSync(join(state, name), 'utf8'));
  const before = stored();
  const orphan = git(repo, 'commit-tree', '-m', 'Alone', 'HEAD^{tree}');

  for (const onto of ['nowhere', '--all', '^HEAD', ''])
    await expect(rebase({ onto })).rejects.toThrow('has no branch, tag or commit');
  await expect(rebase({ onto: orphan })).rejects.toThrow('no history in common');
  advance({ 'src/keep.sh': 'echo 0\n' });
  await expect(rebase()).rejects.toMatchObject({ code: 'RED_BASELINE' });
  git(repo, 'branch', REBASED);
  await expect(rebase()).rejects.toMatchObject({ code: 'REF_EXISTS' });
  expect(stored()).toEqual(before);

  git(repo, 'branch', '-D', REBASED);
  advance({ 'src/keep.sh': 'echo "$1"\n' });
  expect((await rebase()).status).toBe('complete');
});

test('a rebase that is stopped at the new base exits 3, and squashed work needs none', async () => {
  const gate = '[ ! -e hold.sh ] || sh hold.sh; sh test/check.sh keep';
  const campaign = await finishCampaign({ plan: planOf(undefined, { gate }) });
  const { root, repo, state } = campaign;
  onTestFinished(() => createProcessJobs().endAll(root));
  const before = readJournal(state);
  campaign.advance({ 'hold.sh': `touch '${root}/held'; sleep 600\n` });
  const { child, ended } = startCommand(campaign, ['rebase', '--state', state]);
  await until(() => existsSync(join(root, 'held')));
  child.kill('SIGINT');
  const { code, stdout } = await ended;
  expect([code, stdout, readJournal(state)]).toEqual([3, expect.stringContaining('stopped before it began'), before]);
  expect(stdout).not.toContain('campaign resume');

  campaign.advance({ 'hold.sh': null, ...solution('double') });
  const idle = await campaign.rebase();
  expect(idle.eventsOf('campaign.noted')[0].message).toContain('already has all');
  campaign.advance({ NOTES: 'one\n' });
  expect([idle.baseMoved, (await runScripted(campaign)).baseMoved]).toEqual([undefined, undefined]);
  expect(git(repo, 'branch', '--list', REBASED)).toBe('');
});

test('a fleet resolves conflicts of every kind, and loses by markers or by dropping a side', async () => {
  const suite = (...names) => names.map((name) => `test('${name}', () => assert(${name}()));\n`).join('');
  const files = { 'test/a.test.js': suite('old'), 'logo.bin': 'a\0', 'gone.txt': 'old\n', 'from.txt': 'a\nb\nc\nd\n' };
  const ours = { 'test/a.test.js': suite('old', 'ours'), 'logo.bin': 'b\0', 'gone.txt': 'new\n' };
  const campaign = await finishCampaign({
    files,
    plan: planOf([phaseOf('double', ['direct'], { owns: ['**'] })]),
    script: writing(() => ({ ...solution('double'), ...ours, 'from.txt': 'a\nb\nc\nD\n' })),
  });
  campaign.advance({
    ...UPSTREAM,
    'test/a.test.js': suite('old', 'theirs'),
    'logo.bin': 'c\0',
    'gone.txt': null,
    'from.txt': null,
    'to.txt': files['from.txt'],
    'added.txt': 'Fresh words from upstream.\n',
  });
  const right = { ...RESOLVED, 'test/a.test.js': suite('old', 'theirs', 'ours'), 'gone.txt': null };
  const wrong = {
    '01': { ...right, 'src/double.sh': `${RESOLVED['src/double.sh']}exit\n=======\n` },
    '02': { ...right, 'test/a.test.js': suite('old', 'ours') },
    '03': { ...right, 'test/a.test.js': suite('old', 'theirs') },
    '04': { ...right, 'added.txt': null },
    '05': { ...right, ...solution('double') },
    '06': {},
  };
  const result = await campaign.rebase(
    {},
    writing((unit) => wrong[unit] ?? right),
  );

  expect(result.status).toBe('complete');
  expect(result.eventsOf('replay.started')[0].conflicts).toEqual([
    'gone.txt',
    'logo.bin',
    'src/double.sh',
    'test/a.test.js',
  ]);
  expect(reasonsIn(result)).toMatchObject({
    '01': 'src/double.sh still has conflict markers.',
    '02': 'test/a.test.js has lost or changed tests of the new base.',
    '03': 'test/a.test.js has lost or changed tests of the checkpoint.',
    '04': 'added.txt has lost what the new base changed in it.',
    '05': 'src/double.sh has lost what the new base changed in it.',
    '06': expect.stringContaining('changed nothing'),
    '07': '',
  });
  for (const path of ['src/double.sh', 'test/a.test.js']) expect(campaign.show(path, REBASED)).toBe(right[path].trim());
  expect(campaign.show('to.txt', REBASED)).toBe('a\nb\nc\nD');
});

test("a clean replay that is red is repaired, and upstream's side of a conflict may be the answer", async () => {
  const campaign = await finishCampaign({
    files: { 'src/times.sh': 'echo $(($1 * $2))\n' },
    script: writing(() => ({ 'src/double.sh': 'sh src/times.sh $1 2\n' })),
  });
  campaign.advance({ 'src/times.sh': null, 'src/product.sh': 'echo $(($1 * $2))\n' });
  const repaired = await campaign.rebase(
    {},
    writing(() => ({ 'src/double.sh': 'sh src/product.sh $1 2\n' })),
  );
  expect(repaired.eventsOf('round.started').map(({ kind }) => kind)).toEqual(['repair']);
  expect(campaign.show('src/double.sh', REBASED)).toContain('product.sh');

  const commit = campaign.advance(solution('double'));
  const yielded = await campaign.rebase(
    {},
    writing(() => solution('double')),
  );
  expect([yielded.status, git(campaign.repo, 'rev-parse', REBASED)]).toEqual(['complete', commit]);
});

test("the user's own first commit is replayed, and a lockfile's conflict is resolved where setup works", async () => {
  const campaign = await finishCampaign({
    files: { 'package.json': '{\n"dependencies": {\n"a": "1"\n}\n}\n', 'yarn.lock': 'a\n' },
    plan: planOf([phaseOf('double')], { setup: '! grep -q mine package.json || grep -q mine yarn.lock' }),
    withChanges: true,
    before: ({ repo }) =>
      writeFiles(repo, {
        'package.json': '{\n"dependencies": {\n"mine": "1",\n"a": "1"\n}\n}\n',
        'yarn.lock': 'a\nmine\n',
      }),
  });
  git(campaign.repo, 'checkout', '-q', '.');
  const commit = campaign.advance({ 'yarn.lock': 'a\ntheirs\n' });
  const result = await campaign.rebase(
    {},
    writing(() => ({ 'yarn.lock': 'a\nmine\ntheirs\n' })),
  );

  expect(result.eventsOf('replay.started')[0].conflicts).toEqual(['yarn.lock', 'package.json']);
  expect(campaign.messages(`${commit}..${REBASED}`)).toBe(campaign.messages(`${commit}..campaign/sums`));
  expect(git(campaign.repo, 'diff', '--name-only', commit, `${REBASED}^`)).toBe('package.json\nyarn.lock');
});

test('an unresolved conflict commits nothing, and a killed rebase repeats no call', async () => {
  const campaign = await finishCampaign({ script: solving });
  const { root, repo, state } = campaign;
  onTestFinished(() => createProcessJobs().endAll(root));
  campaign.advance(UPSTREAM);
  const stuck = await campaign.rebase();
  expect(stuck.status).toBe('not-achieved');
  expect(stuck.message).toMatch(/the conflicts are not resolved: src\/double.sh[\s\S]*There is no patch so far/);
  expect(git(repo, 'branch', '--list', REBASED)).toBe('');

  expect(await runCommand(campaign, ['diff', '--state', state])).toMatchObject({
    stdout: expect.stringContaining(`+${DOUBLE}`),
    stderr: expect.stringContaining('none of this has passed on the new base'),
  });

  campaign.advance({ NOTES: 'one\n' });
  writeFiles(root, { resolved: RESOLVED['src/double.sh'] });
  const env = {
    STAND_IN_WORK: `[ $ask != integrate ] || { until [ -e '${root}/go' ]; do sleep 0.05; done; cp '${root}/resolved' src/double.sh; }`,
  };
  const args = ['rebase', '--state', state, '--json'];
  const { child, ended } = startCommand(campaign, args, env);
  const resolvers = () => loggedCalls(campaign).filter(({ ask }) => ask === 'integrate');
  await until(() => resolvers().length === 10);
  child.kill('SIGKILL');
  await ended;
  writeFiles(root, { go: '' });

  const { code, stdout } = await runCommand(campaign, args, env);
  expect([code, JSON.parse(stdout.trim().split('\n').at(-1)).status]).toEqual([0, 'complete']);
  expect(resolvers()).toHaveLength(10);
  expect(readJournal(state).filter(({ type }) => type === 'campaign.continued')).toHaveLength(2);
  expect(git(repo, 'diff', '--name-only', 'HEAD', REBASED)).toBe('src/double.sh');
});
