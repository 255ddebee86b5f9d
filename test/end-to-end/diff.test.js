import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cleanCampaign, readDiff } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runCommand, runScripted, solving, startScripted, until } from '../support/campaigns.js';
import { campaignBin, git } from '../support/scratch.js';

const filesOf = ({ patch }) =>
  [
    ...Buffer.from(patch)
      .toString()
      .matchAll(/^diff --git a\/(\S+)/gm),
  ].map(([, at]) => at);
const never = ({ signal }) => new Promise((resolve) => signal.addEventListener('abort', () => resolve()));

test('there is a patch in mid-round, under review, pending, between phases and at the end', async () => {
  const arena = createArena();
  const locator = { state: arena.state };
  const plan = planOf([phaseOf('double'), phaseOf('triple')]);
  async function stopAt(script, isThere, options) {
    const { run } = startScripted(arena, script, { plan, allow: [], ...options });
    for await (const event of run.events) if (isThere(event)) break;
    await until(async () => (await readDiff(locator)).patch.length > 0);
    const running = await readDiff(locator);
    await run.stop();
    expect([running.status, (await readDiff(locator)).patch]).toEqual(['running', running.patch]);
    return running;
  }

  const inRound = await stopAt(
    (turn) => (turn.round && turn.unit !== '05' ? never(turn) : solving(turn)),
    ({ type }) => type === 'unit.scored',
  );
  expect([filesOf(inRound), inRound.isCommitted]).toEqual([['src/double.sh'], false]);
  expect(inRound.message).toMatch(/double\/direct, which passes 3 of 3 tests.*has not passed the gate/);
  const inReview = await stopAt(
    (turn) => (turn.round === 'refute' ? never(turn) : solving(turn)),
    ({ kind }) => kind === 'refute',
  );
  expect(inReview.message).toMatch(/and the gate, but.*not been through review.*nothing for triple/s);
  await runScripted(arena, solving, { allow: [] });
  expect((await readDiff(locator)).message).toMatch(/pending-checkpoint.*waits to be committed/s);
  await runScripted(arena, solving, { budgets: { calls: 20 } });
  const between = await readDiff(locator);
  expect([filesOf(between), between.isCommitted]).toEqual([['src/double.sh'], true]);
  expect(between.message).toMatch(/checkpoint of double.*nothing for triple.*not passed the final review/s);
  await runScripted(arena, solving, { budgets: { calls: 100 } });
  await cleanCampaign(locator);

  const { code, stdout, stderr } = await runCommand(arena, ['diff', '--state', arena.state]);
  expect([code, stdout.trim()]).toEqual([0, git(arena.repo, 'diff', 'main', 'campaign/sums')]);
  expect(stderr).toContain('whole result');
});

test('a red candidate is printed byte for byte, with nothing of the held-out tests', async () => {
  const arena = createArena({ 'held/secret.sh': 'echo "SECRET failed"; echo "FITNESS pass=1/2"; exit 1\n' });
  const fitness = 'sh held/secret.sh';
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['**'], holdout: 'held', fitness })]);
  const odd = {
    'src/data.bin': Buffer.from([0, 255, 1]),
    'src/latin é.txt': Buffer.from('caf\xe9\x1b[2J\r\n', 'latin1'),
  };
  const files = { ...solution('double'), ...odd, 'src/triple.sh': null };
  const script = ({ round }) => (round === 'generate' ? { files } : undefined);
  const { status } = await runScripted(arena, script, { plan, budgets: { calls: 10 } });

  const input = execFileSync(process.execPath, [campaignBin, 'diff', '--state', arena.state], { stdio: 'pipe' });
  execFileSync('git', ['apply'], { cwd: arena.repo, input, stdio: 'pipe' });

  for (const [path, bytes] of Object.entries(odd)) expect(readFileSync(join(arena.repo, path))).toEqual(bytes);
  expect(git(arena.repo, 'diff', '--name-status')).toBe('M\tsrc/double.sh\nD\tsrc/triple.sh');
  const { message } = await readDiff({ state: arena.state });
  expect([status, message]).toEqual(['not-achieved', expect.stringContaining('passes 1 of 2 tests')]);
  expect(`${input}${message}`).not.toMatch(/secret/i);
});

test('with no work there is no patch, and with no campaign a refusal', async () => {
  const arena = createArena();
  const diff = () => runCommand(arena, ['diff', '--state', arena.state]);
  expect(await diff()).toMatchObject({ code: 2, stdout: '' });
  await runScripted(arena, solving, { plan: planOf(undefined, { gate: 'false' }) }).catch(() => {});
  expect(await diff()).toMatchObject({ code: 0, stdout: '', stderr: 'There is no patch so far (refused).\n' });
});
