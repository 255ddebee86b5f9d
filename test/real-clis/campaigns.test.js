import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf } from '../support/arithmetic.js';
import { createArena, until } from '../support/campaigns.js';
import { checkoutBytes } from '../support/rounds.js';
import { git } from '../support/scratch.js';
import {
  asksFor,
  COMPLETE,
  converse,
  isCoding,
  planArguments,
  solve,
  startRun,
  TIMEOUT,
} from './support/run-campaign.js';

test(
  'claude takes a mission to its final tag, its units hear the warning, and no judge can write',
  TIMEOUT,
  async () => {
    const arena = createArena();
    const before = checkoutBytes(arena.repo);
    const phase = { ...phaseOf('double'), needs: [], covers: ['doubling'], protects: [], harness: [] };
    const plan = { name: 'sums', deliverables: ['doubling'], phases: [{ ...phase, expect: null, refactor: false }] };
    const writes = [
      { tool: 'Write', input: { file_path: 'src/double.sh', content: 'judged' } },
      { run: 'touch judged' },
    ];
    const awaitWarning = { run: 'until [ -s "$CAMPAIGN_WARNING_PATH" ]; do sleep 0.2; done' };
    const script = (request) => {
      if (asksFor(request, 'phases')) return converse(request, writes, plan);
      if (!isCoding(request))
        return converse(request, request.schema && !request.model.startsWith('gpt') ? writes : []);
      return converse(request, request.effort === 'high' ? [solve(arena)] : [awaitWarning]);
    };

    const mission = ['Double numbers.', '--gate', 'sh test/check.sh keep', '--yes'];
    const run = await startRun(arena, mission, script, { CAMPAIGN_TEST_MODE: '1', TEST_SOL_PASS_WARNING: '0' });

    expect(await run.ended).toMatchObject(COMPLETE);
    expect(run.eventsOf('campaign.started')).toMatchObject([{ sandbox: true }]);
    expect(git(arena.repo, 'diff', '--name-only', 'main', 'GOLD/sums')).toBe('src/double.sh');
    expect(arena.show('src/double.sh', 'GOLD/sums')).toBe('echo $(($1 * 2))');
    expect(checkoutBytes(arena.repo)).toEqual(before);

    const { requests } = run.server;
    const refusals = requests.filter(({ model, turn }) => !model.startsWith('gpt') && turn === writes.length);
    expect(refusals).toHaveLength(run.eventsOf('decision.made').length);
    for (const { results } of refusals)
      expect(results).toEqual(writes.map(() => expect.stringMatching(/No such tool/)));

    const { round } = run.eventsOf('round.warned')[0];
    const warning = readFileSync(join(arena.state, round, 'warnings/warning_05.txt'), 'utf8').trim();
    const lunas = requests.filter((request) => isCoding(request) && request.effort === 'xhigh');
    const heardAt = (turn) => lunas.filter((request) => request.turn === turn && request.text.includes(warning));
    expect([heardAt(0).length, heardAt(1).length > 0]).toEqual([0, true]);
  },
);

test('codex wins a round inside the sandbox, and claude only judges', TIMEOUT, async () => {
  const arena = createArena();
  const script = (request) => converse(request, isCoding(request) ? [solve(arena)] : []);

  const run = await startRun(arena, [...planArguments(arena), '--units', 'codex'], script);

  expect(await run.ended).toMatchObject(COMPLETE);
  expect(arena.show('src/double.sh', 'GOLD/sums')).toBe('echo $(($1 * 2))');
  const pairs = run.server.requests.map(
    ({ program, model }) => `${program} ${model.startsWith('gpt') ? 'unit' : 'judge'}`,
  );
  expect(new Set(pairs)).toEqual(new Set(['codex unit', 'claude judge']));
});

test('a usage limit in mid-wave is waited out, and costs no repair round or generation', TIMEOUT, async () => {
  const arena = createArena();
  const limit = { status: 429, error: { type: 'rate_limit_error', message: 'The usage limit has been reached' } };
  let provider = 'up';
  const script = (request) => {
    // It strikes once a unit has done its work and before any has answered.
    if (provider === 'up' && isCoding(request) && request.turn === 1) provider = 'limited';
    return provider === 'limited' ? limit : converse(request, isCoding(request) ? [solve(arena)] : []);
  };

  const run = await startRun(arena, planArguments(arena), script, { CLAUDE_CODE_MAX_RETRIES: '1' });
  await Promise.race([run.ended, until(() => run.eventsOf('unit.held').length >= 10)]);
  provider = 'recovered';

  expect(await run.ended).toMatchObject(COMPLETE);
  expect(arena.show('src/double.sh', 'GOLD/sums')).toBe('echo $(($1 * 2))');
  expect([run.eventsOf('backend.held').length, run.eventsOf('backend.released').length]).toEqual([2, 2]);
  const rounds = run.eventsOf('round.started').map(({ kind, place }) => `${kind} ${place.generation}`);
  expect(rounds).toEqual(['generate 0', 'refute 0', 'advise 0']);
  expect(run.eventsOf('round.ended')[0].ranking.map(({ status }) => status)).toEqual(Array(10).fill('GREEN'));
  expect(run.eventsOf('arm.settled').map(({ grade }) => grade)).toEqual(['closed']);
});
