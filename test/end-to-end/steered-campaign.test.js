import { expect, test } from 'vitest';
import {
  createScriptedAgents,
  dismissFinding,
  findingId,
  noteCampaign,
  readStatus,
  startCampaign,
  startRebase,
  startRevision,
} from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena } from '../support/campaigns.js';
import { git, writeFiles } from '../support/scratch.js';

const NOTE = 'Negative numbers are out of scope.';
const UPSTREAM = '# Upstream wrote this.\n';
const DOUBLE = solution('double')['src/double.sh'];
const FINDING = { title: 'No negatives', detail: 'Wrong.', path: 'src/double.sh', line: 1, reproducer: 'exit 1' };

function script({ round, phase }) {
  if (round === 'refute' && phase === 'double') return { answer: { findings: [FINDING] } };
  if (round === 'integrate') return { files: { 'src/double.sh': DOUBLE + UPSTREAM } };
  if (round === 'generate') return { files: phase === 'revision-1' ? { 'README.md': 'Sums.\n' } : solution(phase) };
}

const planWith = (fitness) =>
  planOf([phaseOf('double', ['direct'], { fitness }), phaseOf('triple')], { limits: { repairs: 0, generations: 1 } });

test('one campaign takes an edit, a note, a dismissal, a revision and a rebase, repeats no call and moves no tag', async () => {
  const { repo, state, show } = createArena({ 'test/wrong.sh': '[ "$(sh src/double.sh 1)" = 7 ]\n' });
  const tags = new Map();

  /** Runs to an ending, and gives the calls that were made, by phase and kind. */
  async function run(start, options) {
    const turns = [];
    const agents = createScriptedAgents((turn) => {
      if (turn.round ?? turn.question) turns.push(turn);
      return script(turn);
    });
    const { status, baseMoved } = await start({ state, ...options, ports: { agents } }).result;
    for (const tag of git(repo, 'tag').split('\n').filter(Boolean))
      if (!tags.has(tag)) tags.set(tag, git(repo, 'rev-parse', tag));
    const calls = {};
    for (const { phase = 'final', round, question } of turns) {
      const name = `${phase} ${round ?? question}`;
      calls[name] = (calls[name] ?? 0) + 1;
    }
    return { status, calls, turns, baseMoved };
  }
  const options = { repo, allow: ['commit', 'tag'], sandbox: false };

  const misjudged = await run(startCampaign, { ...options, plan: planWith('sh test/wrong.sh') });
  expect([misjudged.status, misjudged.calls]).toEqual(['not-achieved', { 'double brief': 1, 'double generate': 10 }]);

  await noteCampaign(NOTE, { state });
  const edited = await run(startCampaign, { ...options, plan: planWith('sh test/check.sh double') });
  expect([edited.status, edited.calls]).toEqual(['not-achieved', { 'double refute': 10, 'double rulings': 1 }]);
  expect(edited.turns.filter(({ prompt }) => !prompt.includes(NOTE))).toEqual([]);

  await dismissFinding(findingId(readStatus({ state }).findings[0].finding), { state });
  const resumed = await run(startCampaign);
  expect([resumed.status, resumed.calls]).toEqual([
    'complete',
    {
      'double choice': 1,
      'triple revision': 1,
      'triple brief': 1,
      'triple generate': 10,
      'triple refute': 10,
      'final advise': 2,
    },
  ]);

  writeFiles(repo, { 'src/double.sh': `echo 0\n${UPSTREAM}` });
  git(repo, 'commit', '-qam', 'Move on');
  const revised = await run(startRevision, { text: 'Document it.' });
  expect([revised.status, revised.baseMoved.branch]).toEqual(['complete', 'main']);
  expect(revised.calls).toEqual({
    'revision-1 brief': 1,
    'revision-1 generate': 10,
    'revision-1 confirmation': 1,
    'revision-1 refute': 10,
  });

  const tip = git(repo, 'rev-parse', 'campaign/sums');
  const rebased = await run(startRebase);
  expect([rebased.status, rebased.calls]).toEqual([
    'complete',
    { 'double integrate': 10, 'double confirmation': 1, 'double advise': 2 },
  ]);

  const REBASED = 'campaign/sums-rebased';
  expect(git(repo, 'rev-parse', `${REBASED}~3`)).toBe(git(repo, 'rev-parse', 'main'));
  expect([show('src/double.sh', REBASED), show('README.md', REBASED)]).toEqual([(DOUBLE + UPSTREAM).trim(), 'Sums.']);
  expect(git(repo, 'rev-parse', 'campaign/sums')).toBe(tip);
  expect([...tags.keys()].sort()).toEqual(['GOLD/double', 'GOLD/revision-1', 'GOLD/sums', 'GOLD/triple']);
  for (const [tag, commit] of tags) expect(git(repo, 'rev-parse', tag)).toBe(commit);
  expect(git(repo, 'status', '--short')).toBe('');
});
