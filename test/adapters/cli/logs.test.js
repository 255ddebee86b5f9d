import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listAgents, readEvents, readLogs, readStatus } from '../../../index.ts';
import { SOLVE } from '../../support/arithmetic.js';
import { createArena, runArguments, runCommand, startCommand, until } from '../../support/campaigns.js';
import { jsonLines } from './operating.js';

const SAID = JSON.stringify({
  type: 'assistant',
  message: { id: 'm', content: [{ type: 'text', text: 'Looking.\x1b[2J' }], usage: { input_tokens: 7000 } },
});

/** A campaign of one round. Its brief waits for the file `brief`, and units 03 and 09 each for a file of their own. */
function startHeld(arena) {
  const work = `held() { until [ -e '${arena.root}'/$1 ]; do sleep 0.1; done; }
${SOLVE}
case $ask$CAMPAIGN_UNIT in
  brief) held brief ;;
  generate03 | generate09) printf '%s\\n{"type":"assistant",' '${SAID}'; held $CAMPAIGN_UNIT; echo '"message":{"content":[{"text":"Found it."}]}}' ;;
esac`;
  const start = (args) => startCommand(arena, args, { STAND_IN_WORK: work });
  return {
    coordinator: start([...runArguments(arena), '--calls', '10']),
    resume: () => start(['resume', '--state', arena.state]),
    release: (name) => writeFileSync(join(arena.root, name), ''),
    logs: (...args) => start(['logs', ...args, '--state', arena.state]),
  };
}

const hasSaid = ({ output }, words) => until(() => output.stdout.includes(words));

test('an agent is followed from before its start to its end, past a killed coordinator, and is paid for once', async () => {
  const arena = createArena();
  const { coordinator, resume, release, logs } = startHeld(arena);
  await hasSaid(coordinator, 'Phase 1');
  const early = await logs('3').ended;
  expect(early).toMatchObject({ code: 2, stderr: expect.stringContaining('Add --follow to wait') });

  const follower = logs('direct/3', '--follow');
  await hasSaid(follower, 'Waiting for it to start');
  release('brief');
  await hasSaid(follower, 'Looking.');
  await until(() => readEvents(arena).filter(({ type }) => type === 'unit.returned').length === 8);
  const [list, halfWritten] = await Promise.all([logs().ended, logs('03', '--json').ended]);
  expect(list.stdout).toMatch(/generate\/09 +gpt-5.6-luna .* working\n[\s\S]*logs \S+generate\/03 --state .* --follow/);
  expect(jsonLines(halfWritten)).toMatchObject([
    { type: 'agent', unit: '03', step: 'generate', place: { phase: 'double', lineage: 'direct' } },
    { type: 'said', text: 'Looking.' },
    { type: 'end', status: 'working' },
  ]);

  coordinator.child.kill('SIGKILL');
  await coordinator.ended;
  release('03');
  const { code, stdout } = await follower.ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Unit 03 \(gpt-5.6-sol\) in double\/direct, generate.*\n\nsaid +Looking.\nsaid +Found it.\nanswer/,
  );
  expect(stdout).toContain('It has finished.');

  const second = resume();
  await until(() => readEvents(arena).some(({ type, unit }) => type === 'unit.returned' && unit === '03'));
  second.child.kill('SIGTERM');
  expect((await second.ended).stdout).toMatch(
    /Spent: +10 unit calls, 18k tokens\n +gpt-5.6-luna +6 calls +12k tokens\n/,
  );
  expect(listAgents({ ...arena, unit: '9' })).toMatchObject([{ status: 'stopped' }]);

  release('09');
  await resume().ended;
  expect(readStatus(arena).spend.models.find(({ model }) => model === 'gpt-5.6-luna')).toMatchObject({
    calls: 7,
    tokens: 13_000,
  });
  const entries = [];
  for await (const entry of readLogs({ ...arena, unit: 'brief/sl', follow: true })) entries.push(entry);
  expect(entries).toMatchObject([{ unit: 'sl', model: 'opus' }, { type: 'answer' }, { status: 'finished' }]);

  const refusals = await Promise.all(
    [['11'], ['drect/3', '--follow'], ['repair/3', '--follow']].map((args) => logs(...args).ended),
  );
  expect(refusals).toMatchObject(
    ['they are 1 to 10', 'Its lineages: direct', 'is not running'].map((cause) => ({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    })),
  );
  expect((await runCommand(arena, ['logs', '3'])).stderr).toContain('There is no campaign');
});
