import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runOnEnd } from '../../index.ts';
import { DERIVED, planOf } from '../support/arithmetic.js';
import {
  createArena,
  createTestClock,
  loggedCalls,
  runArguments,
  runCommand,
  runScripted,
  startCommand,
  startScripted,
  until,
} from '../support/campaigns.js';
import { numericProject } from '../support/numeric.js';
import { campaignBin, scratchFolder } from '../support/scratch.js';

const campaign = `'${process.execPath}' '${campaignBin}'`;
const recording = ({ root }) => `cat >>'${root}/endings'`;
const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const endingsOf = ({ root }) => jsonLines(readFileSync(join(root, 'endings'), 'utf8'));
const statusesOf = (arena) => endingsOf(arena).map(({ status }) => status);

test('it gets the last event of Ctrl-C, is remembered with its folder, and harms neither JSON nor exit code', async () => {
  const arena = createArena();
  const onEnd = "cat >>../endings; printf 'noise\\033[2J\\n'; exit 9";
  const first = startCommand(arena, [...runArguments(arena), '--json', '--on-end', onEnd], {
    STAND_IN_WORK: '[ $ask != generate ] || sleep 600',
  });
  await until(() => loggedCalls(arena).some(({ ask }) => ask === 'generate'));
  process.kill(-first.child.pid, 'SIGINT');
  const stopped = await first.ended;
  const resume = (...args) => runCommand({ ...arena, repo: arena.root }, ['resume', '--state', arena.state, ...args]);
  const waiting = await resume();
  const complete = await resume('--allow', 'commit', '--on-end', '');

  expect([stopped.code, waiting.code, complete.code]).toEqual([3, 3, 0]);
  expect(endingsOf(arena)).toEqual([
    jsonLines(stopped.stdout).at(-1),
    expect.objectContaining({ status: 'pending-checkpoint', next: [expect.stringContaining('--allow')] }),
  ]);
  expect(stopped.stderr).toBe('noise\ncampaign: The --on-end command exited with 9.\n');
});

test('it can report and resume, and that stops once nothing moves', async () => {
  const arena = createArena();
  const calls = ['report', 'resume --allow commit'].map((call) => `${campaign} ${call} --state "$CAMPAIGN_STATE"`);
  const { code } = await runCommand(arena, [
    ...runArguments(arena),
    '--on-end',
    [recording(arena), ...calls].join(';'),
  ]);

  expect([code, statusesOf(arena)]).toEqual([3, ['pending-checkpoint', 'complete']]);
  expect(readFileSync(join(arena.state, 'report.md'), 'utf8')).toContain('Campaign sums: complete');
});

test('every refusal and failure is an ending, and a plan cannot name a command', async () => {
  const arena = createArena();
  const run = (args, env) => runCommand(arena, [...args, '--on-end', recording(arena)], env);
  const results = [
    await run(['run', '--calls', 'many']),
    await run(['resume', '--state', arena.state]),
    await run(runArguments(arena, planOf(undefined, { onEnd: `touch ${arena.root}/ran` }))),
    await run(runArguments(arena), { CLAUDEX: 'false' }),
  ];
  expect(results.map(({ code }) => code)).toEqual([2, 2, 2, 4]);
  expect(statusesOf(arena)).toEqual(['refused', 'refused', 'refused', 'failed']);
  expect(existsSync(join(arena.root, 'ran'))).toBe(false);
});

test('after planning it finds the plan written, and the next command keeps it', async () => {
  const arena = createArena();
  const STAND_IN_WORK = `answer='${DERIVED}'`;
  const onEnd = `test -f "$CAMPAIGN_STATE/plan.yaml" && ${recording(arena)}`;
  const args = ['plan', 'Multiply.', '--gate', 'true', '--no-sandbox', '--state', arena.state, '--on-end', onEnd];

  expect((await runCommand(arena, args, { STAND_IN_WORK })).code).toBe(0);
  expect(endingsOf(arena)).toMatchObject([
    {
      status: 'awaiting-approval',
      planFile: join(arena.state, 'plan.yaml'),
      next: [expect.stringContaining('--on-end')],
    },
  ]);
});

test('a numeric campaign runs and remembers it', async () => {
  const project = numericProject({ config: { max_iterations: 1 } });
  await project.init();
  const arena = { root: project.home, repo: project.root };
  const args = ['optimize', 'run', '--run-dir', project.runDir, '--no-sandbox'];
  await runCommand(arena, [...args, '--on-end', recording(arena)], { STAND_IN_WORK: ':' });
  await runCommand(arena, args);
  expect(statusesOf(arena)).toEqual(['not-achieved', 'not-achieved']);
});

test('the library runs it before the result settles, however the run ends', async () => {
  const arena = createArena();
  const outcomes = [];
  const afterOnEnd = (outcome) => outcomes.push(outcome);
  const onEnd = `${recording(arena)}; echo $CAMPAIGN_STATUS; exit 5`;
  await expect(runScripted(arena, undefined, { plan: {}, onEnd, afterOnEnd })).rejects.toMatchObject({
    code: 'BAD_PLAN',
  });
  const { run } = startScripted(arena, undefined, { plan: planOf(), onEnd, afterOnEnd });
  for await (const { type } of run.events) if (type === 'campaign.planned') await run.stop();
  const { events } = await runScripted(arena, undefined, { afterOnEnd });

  const failure = 'exited with 5.';
  expect(outcomes).toEqual(['refused\n', 'stopped\n', 'complete\n'].map((output) => ({ output, failure })));
  expect(endingsOf(arena).at(-1)).toEqual(events.at(-1));
});

test('one that hangs is left running, and one that is stopped is ended', async () => {
  const release = join(scratchFolder(), 'release');
  const onEnd = `echo begun; until [ -e ${release} ] || [ ! -d ${dirname(release)} ]; do sleep 0.05; done; echo late`;
  const [clock, stopping] = [createTestClock(), new AbortController()];
  const ending = { status: 'complete', state: null };

  const ended = await runOnEnd(ending, { onEnd, signal: stopping.signal, onOutput: () => stopping.abort() });
  const hung = await runOnEnd(ending, { onEnd, ports: { clock }, onOutput: () => clock.advance(30_000) });

  expect(ended).toEqual({ output: 'begun\n', failure: 'was ended by SIGTERM.' });
  const [, log] = /left running as process \d+\. Its output is in (.*)/.exec(hung.failure);
  onTestFinished(() => rmSync(dirname(log), { recursive: true }));
  writeFileSync(release, '');
  await until(() => readFileSync(log, 'utf8') === 'begun\nlate\n');
});
