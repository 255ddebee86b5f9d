import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { writeFiles } from '../../support/scratch.js';
import { prepareAgent } from './call-agent.js';
import { startTokenServer } from './token-server.js';

const REFUSED = { status: 401, error: { type: 'authentication_error', message: 'The token has expired.' } };

const PROGRAMS = {
  claudex: {
    path: '.claude/.credentials.json',
    byHand: ['-p', 'Hello.'],
    file: ({ access_token, refresh_token, exp }) => ({
      claudeAiOauth: {
        accessToken: access_token,
        refreshToken: refresh_token,
        expiresAt: exp * 1000,
        scopes: ['user:inference', 'user:profile'],
        subscriptionType: 'max',
      },
      mcpOAuth: { tracker: { accessToken: 'made-up-mcp-token' } },
    }),
  },
  codex: {
    path: '.codex/auth.json',
    byHand: ['exec', '--skip-git-repo-check', '-c', 'features.plugins=false', '-c', 'features.apps=false', 'Hello.'],
    file: ({ exp, ...tokens }) => ({
      auth_mode: 'chatgpt',
      OPENAI_API_KEY: null,
      tokens: { ...tokens, account_id: 'account' },
      last_refresh: new Date().toISOString(),
    }),
  },
};

/** A user whose only login is a token file, whose access token has `lifeSeconds` left. The model checks each token. */
export async function prepareSubscriber(units, script, lifeSeconds) {
  const { path, byHand, file } = PROGRAMS[units];
  const tokens = await startTokenServer();
  const checked = (request) => (tokens.accepts(request.key) ? script(request) : REFUSED);
  const agent = await prepareAgent(units, checked, undefined, (env) => ({
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !/_API_KEY$|DISABLE_/.test(name))),
    ...tokens.env,
  }));
  writeFiles(agent.home, {
    '.codex/config.toml': `model_provider = "scripted"
chatgpt_base_url = "${tokens.url}"

[model_providers.scripted]
name = "scripted"
base_url = "${agent.server.url}/v1"
requires_openai_auth = true
`,
  });
  const tokenPath = join(agent.home, path);

  function logIn(life) {
    writeFiles(agent.home, { [path]: JSON.stringify(file(tokens.issue(life))) });
    chmodSync(tokenPath, 0o600);
  }
  logIn(lifeSeconds);
  const options = { cwd: agent.cwd, env: agent.env, extendEnv: false, stdin: 'ignore' };
  const runByHand = async () => (await execa(agent.env[units.toUpperCase()], byHand, options)).stdout;
  return { ...agent, tokens, tokenPath, logIn, runByHand };
}
