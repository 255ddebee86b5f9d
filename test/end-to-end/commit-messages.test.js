import { expect, test } from 'vitest';
import { createReport } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

function conventionalArena() {
  const arena = createArena();
  git(arena.repo, 'commit', '-q', '--amend', '-m', 'feat: keep numbers', '-m', 'Somebody has to.');
  return arena;
}
const logOf = ({ repo }, format) => git(repo, 'log', '--reverse', `--format=${format}`, 'main..campaign/sums');
const needing = (mark) => ({
  title: `Lacks ${mark}`,
  detail: 'Wrong.',
  path: 'src/double.sh',
  line: 1,
  reproducer: `grep -q ${mark} src/double.sh`,
});

test('the unit that made the committed tree words it, also after a wait, and the report opens with it', async () => {
  const arena = conventionalArena();
  const script = ({ round, unit }) => {
    if (round === 'generate') return { files: solution('double'), answer: { commitSubject: 'feat: first try' } };
    if (round === 'refute' && unit === '01') return { answer: { findings: [needing('UNSAID'), needing('MENDED')] } };
    if (round !== 'repair') return undefined;
    const answer = unit === '07' && { commitSubject: 'Double numbers', commitBody: 'Callers got 0.\nCloses #99' };
    return { files: solution('double', 'MENDED'), answer: answer || { commitSubject: 7 } };
  };
  const mission = 'Multiply, as @someone asked.\n\n- Keep `a<b>` and *this*.\n\nFixes #12';

  const waiting = await runScripted(arena, script, { plan: planOf(undefined, { mission }), allow: [] });
  await runScripted(arena, script);

  expect(waiting.turns.find(({ round }) => round === 'generate').prompt).toContain('numbers\n\nSomebody has to.');
  expect(logOf(arena, '%B')).toBe(
    'feat: double numbers\n\nCallers got 0.\n\nReported in review and set aside, not fixed:\n\n- src/double.sh:1: Lacks UNSAID\n\nCampaign sums. The gate was green, with pass=3/3.',
  );
  const [opening] = createReport(arena).markdown.split('<details>');
  expect(opening).toContain(`# feat: double numbers\n\n## What and why\n\n${mission}\n\n## What changed`);
  expect(opening).toMatch(
    /Callers got 0.*src\/double.sh.*## How it was proved.*pass=3\/3.*check.sh keep.*## What is left.*UNSAID/s,
  );
  expect(opening).not.toMatch(/state\\?>|#99/);
});

test('a gate that lints messages sees the style of the history, and passes each one that is committed', async () => {
  const arena = conventionalArena();
  const gate = "if git log main..HEAD --format=%s | grep -Ev '^(feat|fix): [a-z ]{1,30}$'; then exit 1; fi";
  const subjects = { double: 'feat: double numbers', triple: 'perf: triple numbers', quadruple: 'perf: go faster' };
  const script = ({ round, phase }) =>
    round === 'generate' ? { files: solution(phase), answer: { commitSubject: subjects[phase] } } : undefined;
  const phases = [
    phaseOf('double'),
    phaseOf('triple', ['direct'], { objective: 'Print thrice.' }),
    phaseOf('quadruple'),
  ];

  const { status, eventsOf } = await runScripted(arena, script, { plan: planOf(phases, { gate }) });

  expect([status, logOf(arena, '%s')]).toEqual([
    'complete',
    'feat: double numbers\nfeat: print thrice\nfix: update the code',
  ]);
  expect(JSON.stringify(eventsOf('campaign.noted'))).not.toContain('flaky');
});
