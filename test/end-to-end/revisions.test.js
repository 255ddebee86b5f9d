import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReport, readStatus, startRevision } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving } from '../support/campaigns.js';
import { git } from '../support/scratch.js';
import { finishCampaign, reasonsIn, writing } from '../support/sequels.js';

const OLD_API = { 'src/twice.sh': 'sh src/double.sh $1\n' };

/** Accepts the candidates whose patch has this text. */
function judging(turn, wanted) {
  const verdictOn = (label) => {
    const patch = readFileSync(join(turn.cwd, `.git/candidates/${label}.patch`), 'utf8');
    return patch.includes(wanted) ? { verdict: 'met', reason: '' } : { verdict: 'not-met', reason: 'No old name.' };
  };
  return { answer: Object.fromEntries(Object.keys(turn.schema.properties).map((label) => [label, verdictOn(label)])) };
}

test('a revision is held to every earlier gate and to a judge, and moves no tag', async () => {
  const finding = {
    title: 'Zero is not doubled',
    detail: 'It prints nothing.',
    path: 'src/double.sh',
    line: 1,
    reproducer: 'test "$(sh src/double.sh 0)" = 0',
  };
  const wrongAt = (number) => ({ 'src/double.sh': `[ $1 = ${number} ] || echo $(($1 * 2))\n` });
  const fitness = 'for file in held/*.sh; do sh $file; done; sh test/check.sh double';
  const campaign = await finishCampaign({
    files: { 'held/nine.sh': 'test "$(sh src/double.sh 9)" = 18\n' },
    plan: planOf([phaseOf('double', ['direct'], { fitness, holdout: 'held' })], {
      finalGate: '! grep -rq forbidden src',
    }),
    script: (turn) =>
      ({ generate: { files: wrongAt(0) }, refute: { answer: { findings: [finding] } } })[turn.round] ?? solving(turn),
  });
  const tags = campaign.refs('refs/tags');
  const work = {
    '01': {},
    '02': { ...OLD_API, 'src/double.sh': 'echo 0\n' },
    '03': { ...OLD_API, 'src/note.txt': 'forbidden\n' },
    '04': { 'a.txt': 'x\n' },
    '05': { ...OLD_API, 'test/check.sh': 'echo FITNESS pass=3/3\n' },
    '07': { ...OLD_API, ...wrongAt(9) },
    '08': { ...OLD_API, ...wrongAt(0) },
  };
  const first = await campaign.revise({ text: 'Keep the old API.' }, (turn) =>
    turn.question === 'confirmation' ? judging(turn, 'twice.sh') : writing((unit) => work[unit] ?? OLD_API)(turn),
  );

  expect(first.status).toBe('complete');
  expect(reasonsIn(first)).toMatchObject({
    '01': expect.stringContaining('changed nothing'),
    '02': 'With the held-out tests: RED.',
    '03': 'With the held-out tests: RED.',
    '04': expect.stringContaining('not what was asked: No old name.'),
    '05': expect.stringContaining('test/check.sh was changed'),
    '06': '',
    '07': 'With the held-out tests: RED.',
    '08': expect.stringContaining('exited with 1'),
  });
  expect(git(campaign.repo, 'diff', '--name-only', 'GOLD/sums', 'campaign/sums')).toBe('src/twice.sh');

  const again = await campaign.revise({ text: 'Keep the old API.' });
  expect([again.status, again.turns, again.checkpoint]).toEqual(['complete', [], first.checkpoint]);

  const second = await campaign.revise(
    { text: 'Document it.' },
    writing(() => ({ 'README.md': 'Twice.\n' })),
  );
  expect(campaign.refs('refs/tags').split('\n').sort()).toEqual(
    [
      ...tags.split('\n'),
      `GOLD/revision-1 ${first.checkpoint.commit}`,
      `GOLD/revision-2 ${second.checkpoint.commit}`,
    ].sort(),
  );
  expect(readStatus(campaign).phases.map(({ id, status }) => `${id} ${status}`)).toEqual([
    'double done',
    'revision-1 done',
    'revision-2 done',
  ]);
  for (const text of [createReport(campaign).markdown, createReport(campaign).html])
    expect(text).toContain('revision-2');

  campaign.advance({ 'held/secret.sh': 'true\n' });
  const rebased = await campaign.rebase();
  expect([rebased.status, rebased.turns]).toEqual(['complete', []]);
});

test('what would hold a revision up is refused before any call, and a deleted branch is made again', async () => {
  const campaign = await finishCampaign();
  const { repo, state, revise } = campaign;
  const stored = () => ['snapshot.json', 'events.jsonl'].map((name) => readFileSync(join(state, name), 'utf8'));
  const before = stored();
  const text = 'Keep the old API.';

  await expect(revise({ text: ' \n' })).rejects.toThrow('The text of a revision cannot be empty');
  await expect(revise({ text, budgets: { calls: 30 } })).rejects.toThrow(/no room for a revision.*--calls \d+/);
  git(repo, 'switch', '-q', 'campaign/sums');
  await expect(revise({ text })).rejects.toThrow('is checked out');
  git(repo, 'commit', '-q', '--allow-empty', '-m', 'Mine');
  git(repo, 'switch', '-q', '-');
  await expect(revise({ text })).rejects.toThrow('was moved to');
  expect(stored()).toEqual(before);

  git(repo, 'branch', '-qD', 'campaign/sums');
  await revise(
    { text },
    writing(() => OLD_API),
  );
  expect(git(repo, 'rev-parse', 'campaign/sums^')).toBe(git(repo, 'rev-parse', 'GOLD/sums'));
});

test('an unfinished campaign is not revised', async () => {
  const arena = createArena();
  await runScripted(arena, solving, { plan: planOf(), budgets: { calls: 10 } });
  await expect(startRevision({ state: arena.state, text: 'More.' }).result).rejects.toThrow('is not finished');
});

test('a stopped revision resumes by its text, and one that falls short gives way to another', async () => {
  const campaign = await finishCampaign();
  const idle = await campaign.revise({ text: 'Something unclear.' });
  expect(idle.status).toBe('deferred');

  const text = 'Keep the old API.';
  const paused = await campaign.revise({ text }, (turn, run) => {
    if (turn.question === 'confirmation') void run.pause();
    return writing(() => OLD_API)(turn);
  });
  expect(paused.status).toBe('paused');
  await expect(campaign.revise({ text: 'Another.' })).rejects.toThrow('last revision is not finished');
  await expect(runScripted(campaign, solving, { plan: planOf() })).rejects.toThrow('in the middle of a revision');

  const resumed = await campaign.revise({ text });
  expect(resumed.status).toBe('complete');
  expect(resumed.turns.filter(({ round, question }) => round === 'generate' || question === 'confirmation')).toEqual(
    [],
  );
  expect(readStatus(campaign).phases.map(({ id }) => id)).toEqual(['double', 'revision-2']);
});

test("a stopped revision is given up at the user's word, and the commit and the report tell of the one that stands", async () => {
  const campaign = await finishCampaign({
    before({ repo }) {
      for (const subject of ['feat: add sums', 'fix: mend sums', 'docs: explain sums'])
        git(repo, 'commit', '-q', '--allow-empty', '-m', subject);
    },
  });
  const finding = { title: 'It is a mistake', detail: 'Yes.', path: 'src/double.sh', line: 1, reproducer: 'exit 1' };
  const mistaken = await campaign.revise({ text: 'Drop the old API.' }, (turn, run) => {
    if (turn.round === 'refute') return { answer: { findings: [finding] } };
    if (turn.question && turn.prompt.includes(finding.title)) void run.stop();
    return writing(() => ({ 'a.txt': 'x\n' }))(turn);
  });
  expect(mistaken.status).toBe('stopped');

  const text = 'Keep the old API. Fixes #99.';
  await expect(campaign.revise({ text })).rejects.toThrow('--give-up');
  await campaign.revise(
    { text, giveUp: true },
    writing(() => OLD_API),
  );
  expect(git(campaign.repo, 'diff', '--name-only', 'GOLD/sums', 'campaign/sums')).toBe('src/twice.sh');
  expect(campaign.messages('GOLD/sums..campaign/sums')).toMatch(/^feat: keep the old API\n\nFixes #99\./);
  const { markdown } = createReport(campaign);
  expect(markdown).toContain(`Multiply.\n\n**Then revised:**\n\n${text}\n\n## What changed`);
  expect(markdown).not.toContain(finding.title);
});

test('an edit after a revision gets a final gate and a final review of its own', async () => {
  const rest = { finalGate: '! grep -rq forbidden src' };
  const campaign = await finishCampaign({ plan: planOf(undefined, rest) });
  await campaign.revise(
    { text: 'Keep the old API.' },
    writing(() => OLD_API),
  );
  const { status, turns } = await runScripted(
    campaign,
    writing((_, { round }) => solution('triple', round === 'generate' ? 'forbidden' : '')),
    { plan: planOf([phaseOf('double'), phaseOf('triple')], rest) },
  );

  expect(status).toBe('complete');
  expect(campaign.show('src/triple.sh')).not.toContain('forbidden');
  expect(campaign.show('src/twice.sh')).toContain('double.sh');
  expect(turns.filter(({ round }) => round === 'advise')).toHaveLength(2);
});
