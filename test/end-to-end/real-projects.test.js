import { expect, test, vi } from 'vitest';
import { startCampaign } from '../../index.ts';
import { phaseOf, planOf, SOLVE, solution } from '../support/arithmetic.js';
import { createArena, runScripted, standIn, startScripted, until } from '../support/campaigns.js';
import { stopAfterRound } from '../support/rounds.js';

// Like tape, it loads the code into its own process and prints its plan last.
const TAP_RUNNER = `. ./src/double.sh; echo ok 1; double 0 >/dev/null || exit 1
if [ "$(double 2)" = 4 ]; then echo ok 2; else printf 'not ok 2 doubles\\n  at: %s\\n' "$PWD/src/double.sh"; fi
seq 3 3000 | sed 's/^/ok /'; echo 1..3000
`;

test('a crashed baseline still binds the format, and a repair is told what failed and what else is run', async () => {
  const arena = createArena({
    'src/run.sh': TAP_RUNNER,
    'src/double.sh': '\n',
    'src/load.sh': 'sh -n src/double.sh\n',
  });
  const fitness = 'sh src/load.sh && sh src/run.sh';
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'], fitness })], { setup: 'true installed' });
  const work = { '01': 'exit 0\n', '02': 'double() { echo 5; }\n' };
  const { run, turns } = startScripted(
    arena,
    ({ round, unit }) => (round === 'generate' && work[unit] ? { files: { 'src/double.sh': work[unit] } } : undefined),
    { plan },
  );
  const promptOf = (kind) => turns.find(({ round }) => round === kind)?.prompt;
  await until(() => promptOf('repair') ?? promptOf('refute'));
  await run.stop();

  expect(promptOf('repair')).toContain('unit 01: NO_TALLY');
  expect(promptOf('repair')).toContain('not ok 2 doubles\n  at: src/double.sh\n');
  expect(promptOf('repair')).toMatch(/End of its output:\n\n```\nok \d+\n/);
  expect(promptOf('generate')).toMatch(
    /must stay green[^#]*# took .*\nsh test\/check.sh keep[^#]*## Setup[^#]*true installed/,
  );
  expect(promptOf('generate')).toContain('are not kept: src/load.sh, src/run.sh\n');
});

test('a gate that tests what setup built is not fooled by the build of the input', async () => {
  const arena = createArena();
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'] })], {
    setup: 'mkdir out && cp src/k*.sh out',
    gate: 'test "$(sh out/keep.sh 7)" = 7',
  });
  const files = { ...solution('double'), 'src/keep.sh': 'echo broken\n' };
  const { run } = startScripted(arena, ({ round }) => (round === 'generate' ? { files } : undefined), { plan });
  const rounds = [];
  for await (const { type, kind } of run.events) if (type === 'round.started' && rounds.push(kind) === 2) break;
  await run.stop();

  expect(rounds).toEqual(['generate', 'repair']);
});

test('a unit can run a test command that writes JUnit XML, and the report is no part of its work', async () => {
  const arena = createArena();
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['**'] })]);
  const work = `[ $ask = generate ] && { echo x >"$CAMPAIGN_JUNIT_PATH" || exit 1; }; ${SOLVE}`;
  vi.stubEnv('STAND_IN_WORK', work);
  for (const name of ['CLAUDE', 'CLAUDEX']) vi.stubEnv(name, standIn);
  const run = startCampaign({ repo: arena.repo, state: arena.state, plan, sandbox: false });
  const { results } = await stopAfterRound(run);
  expect(results['01']).toMatchObject({ status: 'GREEN', lines: 2 });
});

test('a setup that fails is named as the cause, in place of the gate', async () => {
  const plan = planOf(undefined, { setup: 'echo no lockfile; exit 3' });
  const { message } = await runScripted(createArena(), undefined, { plan }).catch((error) => error);
  expect(message).toMatch(/^The setup command failed at the base commit: .*\nno lockfile\s+setup exited with 3/);
});
