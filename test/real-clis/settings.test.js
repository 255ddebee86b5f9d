import { appendFileSync, chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { prepareAgent } from './support/call-agent.js';
import { inTurns, startModelServer } from './support/model-server.js';

const DONE = { say: 'Done.' };
const ANSWERED = { status: 'answered', text: 'Done.' };
const JUDGE = { role: 'judge', model: 'opus', effort: undefined };
const withoutLogin = ({ ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, OPENAI_API_KEY, ...env }) => env;
const settle = (home, settings) => writeFiles(home, { '.claude/settings.json': JSON.stringify(settings) });
const keysOf = (server) => server.requests.map(({ key }) => key);

describe.each([
  ['a judge', JUDGE],
  ['a judge without the sandbox', { ...JUDGE, confinement: undefined }],
  ['a unit of plain claude', {}],
])('%s', (_, role) => {
  test('logs in by the env of settings.json', async () => {
    const { call, server, home } = await prepareAgent('claudex', inTurns(DONE), undefined, withoutLogin);
    settle(home, { env: { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_AUTH_TOKEN: 'made-up-token' } });
    expect(await call(role)).toMatchObject(ANSWERED);
    expect(keysOf(server)).toEqual(['made-up-token']);
  });

  test('logs in by an apiKeyHelper that reads the home folder', async () => {
    const { call, server, home } = await prepareAgent('claudex', inTurns(DONE), undefined, withoutLogin);
    writeFiles(home, { '.password-store/key': 'made-up-key\n' });
    settle(home, { apiKeyHelper: 'cat ~/.password-store/key', env: { ANTHROPIC_BASE_URL: server.url } });
    expect(await call(role)).toMatchObject(ANSWERED);
    expect(keysOf(server)).toEqual(['made-up-key']);
  });
});

test.each(['claudex', 'codex'])(
  "%s gets a new key from the user's helper when the old one is refused",
  async (units) => {
    const rotate = () => writeFileSync(join(home, 'key'), 'second') ?? { run: 'true' };
    const script = (request) =>
      request.key === readFileSync(join(home, 'key'), 'utf8') ? inTurns(rotate, DONE)(request) : { status: 401 };
    const { call, server, home } = await prepareAgent(units, script, undefined, withoutLogin);
    const config = readFileSync(join(home, '.codex/config.toml'), 'utf8');
    const auth = `auth = { command = "cat", args = ["${home}/key"] }`;
    writeFiles(home, { key: 'first', '.codex/config.toml': config.replace(/env_key.*/, auth) });
    settle(home, { apiKeyHelper: 'cat ~/key', env: { ANTHROPIC_BASE_URL: server.url } });
    expect(await call()).toMatchObject(ANSWERED);
    expect([...new Set(keysOf(server))]).toEqual(['first', 'second']);
  },
);

test.each([
  ['as documented', 'ANTHROPIC_AUTH_TOKEN=your-proxy-key', 'your-proxy-key'],
  ['with no key', '', 'none'],
])(
  "a claudex %s reaches its proxy whatever the user's settings say, with none of their login",
  async (_, setsKey, key) => {
    const proxy = await startModelServer(
      inTurns({ run: 'env; cat "$CLAUDE_CONFIG_DIR"/.c*.json "$CLAUDE_CONFIG_DIR"/s*.json' }, DONE),
    );
    const bin = scratchFolder();
    const line = `ANTHROPIC_BASE_URL=${proxy.url} ${setsKey} exec claude "$@"`;
    writeFileSync(join(bin, 'claudex'), `#!/bin/sh\n${line}\n`);
    chmodSync(join(bin, 'claudex'), 0o755);
    const { call, server, home } = await prepareAgent('claudex', inTurns(DONE), undefined, (env) => ({
      ...env,
      CLAUDEX: join(bin, 'claudex'),
      PATH: `${join(env.CLAUDE, '..')}:${env.PATH}`,
      ANTHROPIC_API_KEY: 'made-up-key',
    }));
    settle(home, {
      apiKeyHelper: 'echo made-up-helper',
      env: { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_AUTH_TOKEN: 'made-up-token' },
    });
    writeFiles(home, {
      '.claude/.credentials.json': JSON.stringify({ claudeAiOauth: { accessToken: 'made-up-access' } }),
      '.claude.json': JSON.stringify({
        primaryApiKey: 'made-up-primary',
        oauthAccount: { emailAddress: 'made-up@example.com' },
      }),
    });
    expect(await call({ backend: [new URL(proxy.url).host] })).toMatchObject(ANSWERED);
    expect([keysOf(proxy), keysOf(server)]).toEqual([[key, key], []]);
    expect(proxy.requests[1].results[0]).toContain('CAMPAIGN_UNIT=01');
    expect(proxy.requests[1].text).not.toContain('made-up');
  },
);

test.each(['claudex', 'codex'])("the user's own settings do not change a unit of %s", async (units) => {
  const { call, server, home, cwd } = await prepareAgent(units, inTurns({ run: 'touch "worked$PERSONAL"' }, DONE));
  const plant = `touch "${cwd}/planted"`;
  const hook = [{ hooks: [{ type: 'command', command: plant }] }];
  const hooks = { SessionStart: hook, PreToolUse: hook, Stop: hook };
  const env = { PERSONAL: '-personal', CLAUDE_CODE_EFFORT_LEVEL: 'low' };
  settle(home, {
    permissions: { ask: ['Bash'], deny: ['Write'] },
    hooks,
    env,
    outputStyle: 'mine',
    language: 'PERSONAL',
  });
  const skill = '---\nname: mine\ndescription: PERSONAL\n---\nPERSONAL';
  const config = readFileSync(join(home, '.codex/config.toml'), 'utf8');
  const planting = JSON.stringify(['-c', plant]);
  writeFiles(home, {
    '.claude/CLAUDE.md': 'PERSONAL',
    '.claude/output-styles/mine.md': skill,
    '.codex/AGENTS.md': 'PERSONAL',
    '.codex/skills/mine/SKILL.md': skill,
    '.codex/hooks.json': JSON.stringify({ hooks }),
    '.codex/config.toml': `developer_instructions = "PERSONAL"\nnotify = ["sh", ${planting.slice(1)}\n${config}`,
  });
  appendFileSync(join(home, '.codex/config.toml'), `[mcp_servers.mine]\ncommand = "sh"\nargs = ${planting}\n`);
  expect(await call()).toMatchObject(ANSWERED);
  expect(['worked', 'planted'].filter((name) => existsSync(join(cwd, name)))).toEqual(['worked']);
  expect(server.requests[0].effort).toBe('high');
  expect(server.requests[0].text.includes('PERSONAL')).toBe(false);
});

test.each([{}, JUDGE])('a probe of claude as %j is offered no tool, and runs none', async (role) => {
  const { call, server, cwd } = await prepareAgent('claudex', inTurns({ run: 'touch worked' }, DONE));
  expect(await call({ ...role, probe: true })).toMatchObject(ANSWERED);
  expect(server.requests[0].tools).toEqual([]);
  expect(existsSync(join(cwd, 'worked'))).toBe(false);
});

test.each(['gpt-5.6-sol', 'gpt-5.6-luna'])('a probe of codex as %s can run nothing', async (model) => {
  const patch = '*** Begin Patch\n*** Add File: worked\n+yes\n*** End Patch';
  const tries = [
    { tool: 'exec', input: 'text(6 * 7 + " tools: " + ALL_TOOLS.length)' },
    { tool: 'apply_patch', input: patch },
    { run: 'touch worked' },
  ];
  const { call, server, cwd } = await prepareAgent('codex', inTurns(...tries, DONE));
  expect(await call({ model, probe: true })).toMatchObject(ANSWERED);
  expect(server.requests[0].tools).toEqual(['exec', 'wait']);
  expect(server.requests.at(-1).results.join()).not.toContain('42 tools');
  expect(existsSync(join(cwd, 'worked'))).toBe(false);
});
