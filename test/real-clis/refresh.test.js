import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { scratchJobs } from '../adapters/jobs/harness.js';
import { until } from '../support/campaigns.js';
import { campaignBin, writeFiles } from '../support/scratch.js';
import { inTurns } from './support/model-server.js';
import { prepareSubscriber } from './support/subscription.js';

const DONE = { say: 'Done.' };
const ANSWERED = { status: 'answered', text: 'Done.' };
const EXPIRED = -60;

describe.each([
  ['claudex', '"$CLAUDE_CONFIG_DIR/.credentials.json"', 'auth logout'],
  ['codex', '"$CODEX_HOME/auth.json"', 'logout'],
])('a subscription behind %s', (units, tokenFile, logout) => {
  test('is refreshed once by ten units at a time, and the plain program is still logged in', async () => {
    const { call, tokens, runByHand, tokenPath } = await prepareSubscriber(units, inTurns(DONE), EXPIRED);
    expect(await Promise.all(Array.from({ length: 10 }, () => call()))).toMatchObject(Array(10).fill(ANSWERED));
    expect(await runByHand()).toBe('Done.');
    expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
    expect(statSync(tokenPath).mode & 0o777).toBe(0o600);
    expect(readFileSync(tokenPath, 'utf8').includes('made-up-mcp-token')).toBe(units === 'claudex');
  });

  test('leaves the plain program a refresh token that works, after ten calls that overlap', async () => {
    const answer = inTurns(DONE);
    let begun = 0;
    const together = async (request) => {
      begun++;
      await until(() => begun >= 10);
      return answer(request);
    };
    const { call, tokens, runByHand } = await prepareSubscriber(units, together, EXPIRED);
    expect(await Promise.all(Array.from({ length: 10 }, () => call()))).toMatchObject(Array(10).fill(ANSWERED));
    tokens.revokeAccess();
    expect(await runByHand()).toBe('Done.');
    expect(tokens).toMatchObject({ refreshes: 2, reuses: 0 });
  });

  test.each([120, 330])('is refreshed ahead of time, with %i seconds left', async (seconds) => {
    const { call, tokens } = await prepareSubscriber(units, inTurns(DONE), seconds);
    expect(await Promise.all([call(), call()])).toMatchObject([ANSWERED, ANSWERED]);
    expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('is refreshed once while ten calls are under way', async () => {
    const awaitRefresh = () => until(() => user.tokens.refreshes > 0).then(() => ({ run: 'true' }));
    const user = await prepareSubscriber(units, inTurns(awaitRefresh, DONE), 368);
    expect(await Promise.all(Array.from({ length: 10 }, () => user.call()))).toMatchObject(Array(10).fill(ANSWERED));
    expect(user.tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('has a probe reach nothing but the backend', async () => {
    const { call, tokens } = await prepareSubscriber(units, inTurns(DONE));
    expect(await call({ probe: true })).toMatchObject(ANSWERED);
    // On a subscription, claude asks for its organization's policy there, whatever its backend.
    expect(tokens.elsewhere.filter((host) => host !== 'api.anthropic.com:443')).toEqual([]);
  });

  test('is still logged in after doctor', async () => {
    const { env, cwd, tokens, runByHand } = await prepareSubscriber(units, inTurns(DONE), EXPIRED);
    const options = { cwd, env, extendEnv: false, reject: false };
    const { stdout } = await execa(process.execPath, [campaignBin, 'doctor', '--units', units], options);
    expect(stdout).toMatch(/gpt-\S+ answers through/);
    expect(await runByHand()).toBe('Done.');
    expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('survives a job that is killed while the token server answers', async () => {
    const { start, endAll, tokens, runByHand, tokenPath } = await prepareSubscriber(units, inTurns(DONE), EXPIRED);
    tokens.beforeAnswer = endAll;
    await start();
    await until(() => readFileSync(tokenPath, 'utf8').includes('made-up-refresh-2'));
    expect(await runByHand()).toBe('Done.');
    expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('is refreshed when its token is revoked in mid-call', async () => {
    const revoke = () => user.tokens.revokeAccess() && { run: 'true' };
    const user = await prepareSubscriber(units, inTurns(revoke, DONE));
    expect(await user.call()).toMatchObject(ANSWERED);
    expect(user.tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('is refreshed by a probe when its token was revoked before', async () => {
    const { call, tokens } = await prepareSubscriber(units, inTurns(DONE));
    tokens.revokeAccess();
    // A probe retries so little that it may give up before the refresh is done.
    await call({ probe: true });
    expect(await call({ probe: true })).toMatchObject(ANSWERED);
    expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('follows the user, who logs in again in mid-call', async () => {
    const logIn = () => user.logIn() ?? { run: 'true' };
    const user = await prepareSubscriber(units, inTurns(logIn, DONE));
    expect(await user.call()).toMatchObject(ANSWERED);
    expect(user.tokens).toMatchObject({ refreshes: 0, reuses: 0 });
  });

  test('follows the plain program, which refreshes in mid-call', async () => {
    const refresh = async () => {
      script = inTurns(DONE);
      user.tokens.revokeAccess();
      await user.runByHand();
      return { run: 'true' };
    };
    let script = refresh;
    const user = await prepareSubscriber(units, (request) => script(request));
    expect(await user.call()).toMatchObject(ANSWERED);
    expect(user.tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('survives a coordinator that is killed while the token server answers', async () => {
    const { env, cwd, tokens, runByHand, tokenPath } = await prepareSubscriber(units, inTurns(DONE), EXPIRED);
    const { root } = scratchJobs(env);
    const options = { cwd, env: { ...env, TMPDIR: root }, extendEnv: false, reject: false };
    const doctor = execa(process.execPath, [campaignBin, 'doctor', '--units', units], options);
    tokens.beforeAnswer = () => doctor.kill('SIGKILL') && doctor;
    expect((await doctor).signal).toBe('SIGKILL');
    await until(() => readFileSync(tokenPath, 'utf8').includes('made-up-refresh-2'));
    expect(await runByHand()).toBe('Done.');
    expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
  });

  test('shows a unit no refresh token, and outlasts its logout', async () => {
    const logOut = () => ({ run: `'${user.env[units.toUpperCase()]}' ${logout}; touch tried` });
    let script = inTurns({ run: `cat ${tokenFile}; env` }, logOut, DONE);
    const user = await prepareSubscriber(units, (request) => script(request));
    const before = readFileSync(user.tokenPath, 'utf8');
    await user.call();
    const [seen] = user.server.requests[1].results;
    expect(seen).toContain(user.server.requests[0].key);
    expect(seen).not.toContain('made-up');
    expect(existsSync(join(user.cwd, 'tried'))).toBe(true);
    script = inTurns(DONE);
    expect(readFileSync(user.tokenPath, 'utf8')).toBe(before);
    expect(await user.call()).toMatchObject(ANSWERED);
  });

  test('that has ended fails the call, and says what to do', async () => {
    const { call, tokens } = await prepareSubscriber(units, inTurns(DONE), EXPIRED);
    tokens.issue();
    const message = expect.stringMatching(/could not refresh the login in .* log in again/);
    expect(await call({ probe: true })).toMatchObject({ status: 'failed', message });
  });
});

test("the proxy in claude's settings.json carries a refresh, and the call", async () => {
  const { call, tokens, home, env } = await prepareSubscriber('claudex', inTurns(DONE), EXPIRED);
  const settle = (variables) => writeFiles(home, { '.claude/settings.json': JSON.stringify({ env: variables }) });
  settle(tokens.env);
  for (const name of Object.keys(tokens.env)) delete env[name];
  expect(await call()).toMatchObject(ANSWERED);
  settle({ ...tokens.env, ANTHROPIC_BASE_URL: 'https://backend.invalid' });
  await call({ probe: true });
  expect(tokens.elsewhere).toContain('backend.invalid:443');
  expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
});
