import { expect, test, vi } from 'vitest';
import { readDiff, startRebase } from '../../index.ts';
import { solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';
import { git, writeFiles } from '../support/scratch.js';

const command = 'sh test/check.sh double';
const RIGHT = solution('double');
const BREAKING = { ...RIGHT, 'src/keep.sh': 'echo 0\n' };

/** A suite that names its tests as unittest does. Each is a file in test/unit, which passes if it exits with 0. */
const SUITE = {
  Makefile: 'test:\n\t@sh test/all.sh\n',
  'test/all.sh': `ran=0 failed=
for file in test/unit/*.sh; do
  name=$(basename $file .sh) ran=$((ran + 1))
  if sh $file >/dev/null; then echo "$name (unit.T.$name) ... ok"; else echo "$name (unit.T.$name) ... FAIL"; failed="$failed $name"; fi
done
for name in $failed; do echo ==========; echo "FAIL: $name (unit.T.$name)"; done
printf 'Ran %s tests in 0.1s\\n\\n' $ran
[ -z "$failed" ] || { set -- $failed; echo "FAILED (failures=$#)"; exit 1; }
echo OK
`,
  'test/unit/double.sh': command,
  'test/unit/keep.sh': 'sh test/check.sh keep',
  'test/unit/triple.sh': 'sh test/check.sh triple',
};
const suite = 'sh test/all.sh';

const writing = (generate, repair) => (turn) => {
  const files = { generate, repair }[turn.round]?.(turn);
  return files && { files };
};
const notesOf = (run) =>
  run
    .eventsOf('campaign.noted')
    .map(({ message }) => message)
    .join('\n');
const unitCalls = ({ turns }) => turns.filter(({ round }) => round).length;
const changed = ({ repo }, run) => git(repo, 'diff', '--name-only', 'main', run.checkpoint.branch);

test("the project's own suite is held though it is red, and beside a gate, so a fix that breaks another test is repaired", async () => {
  const arena = createArena({ ...SUITE, 'package.json': JSON.stringify({ scripts: { test: suite } }), Makefile: '' });
  const mended = { 'src/keep.sh': 'echo $1\n' };
  const run = await runScripted(
    arena,
    writing(
      () => BREAKING,
      () => mended,
    ),
    { command, gate: 'test -d src' },
  );

  expect([run.status, changed(arena, run)]).toEqual(['complete', 'src/double.sh']);
  expect(notesOf(run)).toMatch(
    /held: npm test .*the 1 test that passes.*Not held by it: what fails there \(unit.T.double, unit.T.triple\)/s,
  );
  expect(run.turns.find(({ round }) => round === 'repair').prompt).toContain(
    'It breaks other tests of the suite: unit.T.keep.',
  );
  for (const { message } of [run, await readDiff(arena)])
    expect(message).toMatch(/\(npm test\) holds the tests that passed.*It is still red: unit.T.triple\./);
});

test('candidates that break a test or add a failing one lose to one that does neither, at no further call, and on a new base too', async () => {
  const arena = createArena(SUITE);
  const sloppy = { ...RIGHT, 'test/unit/added.sh': 'false' };
  const script = writing(({ unit }) => ({ '09': sloppy, 10: RIGHT })[unit] ?? BREAKING);
  const run = await runScripted(arena, script, { command, suite });
  expect([run.status, changed(arena, run), unitCalls(run)]).toEqual(['complete', 'src/double.sh', 22]);
  const reasons = run.eventsOf('round.ended')[0].ranking.map(({ reason }) => reason);
  expect(reasons).toContain('Tests that it adds fail: unit.T.added.');

  git(arena.repo, 'mv', 'test/unit/keep.sh', 'test/unit/same.sh');
  git(arena.repo, 'commit', '-q', '-m', 'Rename a test');
  expect((await startRebase({ repo: arena.repo, state: arena.state }).result).status).toBe('complete');
});

test('a flaky test is not held, whether or not the first runs of the base show it', async () => {
  const arena = createArena(SUITE);
  const counter = (name, fails) => `echo >>${arena.root}/${name}; n=$(wc -l <${arena.root}/${name}); ! [ ${fails} ]`;
  writeFiles(arena.repo, {
    'test/unit/early.sh': counter('early', '$((n % 2)) = 0'),
    'test/unit/late.sh': counter('late', '$n -gt 4 -a $((n % 3)) != 0'),
  });
  const run = await runScripted(
    arena,
    writing(() => RIGHT),
    { command, suite, withChanges: true },
  );

  expect([run.status, unitCalls(run)]).toEqual(['complete', 22]);
  expect(notesOf(run)).toContain('what is flaky there (unit.T.early)');
});

test.each([
  ['cannot run', 'no-such-runner', /no other test is held.*no-such-runner/s],
  ['does not end', 'sleep 600', /did not end in time/],
  ['does not end once the failing test passes', 'sh test/unit/double.sh && sleep 600', /did not end in time/],
])('a proposed suite that %s holds nothing, and the user is told', async (_, recipe, note) => {
  const run = await runScripted(
    createArena({ ...SUITE, Makefile: `.PHONY: test\ntest:\n\t@${recipe}\n` }),
    writing(() => RIGHT),
    { command: 'sh test/unit/double.sh', timeout: 3 },
  );

  expect([run.status, unitCalls(run), notesOf(run)]).toEqual(['complete', 22, expect.stringMatching(note)]);
  expect(run.message).toContain('any other test may be broken');
});

test.each([
  ['nmp test', /^The suite \(nmp test\) names a program that is not found: nmp/],
  ['make tets', /^The suite \(make tets\) .*tets/],
  ['sh test/al.sh', /^The suite \(sh test\/al.sh\) .*test\/all.sh/s],
  ['sleep 600', /timed out after 3 s .* raise --timeout/],
])('the suite "%s" that the user named is refused before any call', async (named, cause) => {
  const script = vi.fn();
  const run = runScripted(createArena(SUITE), script, { command, suite: named, timeout: 3 });

  await expect(run).rejects.toMatchObject({ code: 'BAD_PLAN', message: expect.stringMatching(cause) });
  expect(script).not.toHaveBeenCalled();
});

test('where the suite gives only an exit code, a candidate that turns it green is preferred', async () => {
  const arena = createArena();
  const options = { command, suite: `(${command} && sh test/check.sh keep) >/dev/null` };
  const run = await runScripted(
    arena,
    writing(({ unit }) => (unit === '10' ? RIGHT : BREAKING)),
    options,
  );

  expect(changed(arena, run)).toBe('src/double.sh');
  expect(run.message).toContain('is green on the result');
});

test('the ending says so when such a suite is still red', async () => {
  const options = { command, suite: `${command} >/dev/null && echo the linter is unhappy && false` };
  const run = await runScripted(
    createArena(),
    writing(() => RIGHT),
    options,
  );

  expect(run.message).toMatch(/any other test may be broken. It is still red: .*the linter is unhappy/);
});

const SCRIPTS = { ...SUITE, 'test/unit/triple.sh': 'true' };
test.each([
  ['gives only an exit code', '(sh test/unit/double.sh && sh test/unit/keep.sh) >/dev/null'],
  ['has a step behind its named tests', `${suite} && grep -qv 'echo 0' src/keep.sh`, { 'test/unit/keep.sh': 'true' }],
])('a suite that %s, and is red by the failing test alone, has to turn green', async (_, suite, files) => {
  const arena = createArena({ ...SCRIPTS, ...files });
  const script = writing(
    () => BREAKING,
    () => ({ 'src/keep.sh': 'echo $1\n' }),
  );
  const run = await runScripted(arena, script, { command: 'sh test/unit/double.sh', suite });

  expect([run.status, changed(arena, run)]).toEqual(['complete', 'src/double.sh']);
});
