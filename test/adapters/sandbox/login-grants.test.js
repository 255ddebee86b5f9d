import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.js';
import { scratchUser, secretsIn } from './login-harness.js';

const LOOK = `env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; find -L "$HOME" /run/campaign -type f -not -path '*/bin/*' -exec awk 1 {} +`;
const script = (line) => `#!/bin/sh\n${line}\neval "$1"\n`;
const provider = (lines) => ({
  '.codex/config.toml': `model_provider = "mine"\n[model_providers.mine]\n${lines}\n[model_providers.other]\nexperimental_bearer_token = "SECRET-other"\n`,
});

const FILES = {
  '.claude/.credentials.json': {
    claudeAiOauth: { accessToken: 'SECRET-claude-access', refreshToken: 'SECRET-claude-refresh' },
    mcpOAuth: { tracker: 'SECRET-mcp' },
  },
  '.claude.json': { oauthAccount: { emailAddress: 'SECRET-account' }, projects: { '/a': 'SECRET-prompt' } },
  '.claude/settings.json': { env: { GITHUB_TOKEN: 'SECRET-github' }, hooks: 'SECRET-hook' },
  '.claude/projects/a.jsonl': 'SECRET-transcript',
  '.codex/auth.json': { tokens: { access_token: 'SECRET-codex-access', refresh_token: 'SECRET-codex-refresh' } },
  '.codex/config.toml': '[mcp_servers.tracker]\nenv = { KEY = "SECRET-mcp" }\n',
  '.codex/.env': 'MY_KEY="SECRET-dotenv"\nOTHER=SECRET-other\n',
  '.cli-proxy-api/config.yaml': 'SECRET-proxy-settings',
  '.cli-proxy-api/codex-me.json': 'SECRET-proxy-login',
  '.aws/config': `[profile work]\nregion = eu-west-1\n[profile role]\nrole_arn = arn\nsource_profile = work
[profile vault]\ncredential_process = cat ~/.aws/vault\n[profile sso]\nsso_session = mine\n`,
  '.aws/credentials': `[default]\naws_access_key_id = a\naws_secret_access_key = SECRET-aws-default
[work]\naws_access_key_id = a\naws_secret_access_key = SECRET-aws-work\n`,
  '.aws/vault': 'SECRET-aws-vault',
  '.aws/sso/cache/a.json': 'SECRET-aws-sso',
  '.config/gcloud/application_default_credentials.json': { refresh_token: 'SECRET-google' },
  '.config/gcloud/credentials.db': 'SECRET-gcloud',
};
const VARIABLES = {
  ANTHROPIC_ADMIN_KEY: 'SECRET-admin',
  OPENAI_API_KEY: 'SECRET-openai',
  CLAUDEX_KEY: 'SECRET-claudex',
  AZURE_CLIENT_SECRET: 'SECRET-azure',
  AWS_ACCESS_KEY_ID: 'a',
  AWS_SECRET_ACCESS_KEY: 'SECRET-aws-variable',
  MY_PROXY_KEY: 'SECRET-mine',
};
const KEY = { ANTHROPIC_API_KEY: 'SECRET-key' };
const GATEWAY = { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1', ANTHROPIC_AUTH_TOKEN: 'SECRET-gateway' };
const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' };
const WRAPPER = 'export ANTHROPIC_BASE_URL=http://127.0.0.1:8317';
const OF_CLAUDEX = ['claudex'];

describe.skipIf(!hasSandbox)('of all the secrets of a user', () => {
  test.each([
    ['claude', 'a subscription', {}, {}, ['account', 'claude-access']],
    ['claude', 'a key', {}, KEY, ['key']],
    ['claude', 'a gateway', {}, { ...KEY, ...GATEWAY }, ['gateway']],
    ['claude', 'a long-lived token', {}, { CLAUDE_CODE_OAUTH_TOKEN: 'SECRET-long' }, ['long']],
    [
      'claude',
      'a helper',
      { '.claude/settings.json': { apiKeyHelper: 'cat .aws/vault # SECRET-command' } },
      {},
      ['aws-vault'],
    ],
    [
      'claude',
      'another folder',
      { 'other/.credentials.json': { claudeAiOauth: { accessToken: 'SECRET-moved' } } },
      { CLAUDE_CONFIG_DIR: '~/other' },
      ['moved'],
    ],
    ['claude', 'Bedrock by variables', {}, { ...KEY, ...BEDROCK }, ['aws-variable']],
    ['claude', 'Bedrock by a key', {}, { ...BEDROCK, AWS_BEARER_TOKEN_BEDROCK: 'SECRET-bearer' }, ['bearer']],
    [
      'claude',
      'Bedrock by default',
      {},
      { ...BEDROCK, AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' },
      ['aws-default'],
    ],
    ['claude', 'Bedrock by a profile', {}, { ...BEDROCK, AWS_PROFILE: 'work' }, ['aws-work']],
    ['claude', 'Bedrock by a process', {}, { ...BEDROCK, AWS_PROFILE: 'vault' }, ['aws-vault']],
    [
      'claude',
      'Bedrock by single sign-on',
      { 'bin/aws': '#!/bin/sh\necho "SECRET-$2-$6"' },
      { ...BEDROCK, AWS_PROFILE: 'sso' },
      ['export-credentials-sso'],
    ],
    ['claude', 'Bedrock by a role, with no aws program', {}, { ...BEDROCK, AWS_PROFILE: 'role' }, ['aws-work']],
    [
      'claude',
      'Bedrock by a wrapper',
      { 'bin/claude': script('export CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=work') },
      {},
      ['aws-work'],
    ],
    ['claude', 'Bedrock turned off', {}, { ...KEY, CLAUDE_CODE_USE_BEDROCK: '0' }, ['key']],
    ['claude', 'Vertex', {}, { CLAUDE_CODE_USE_VERTEX: '1' }, ['google']],
    ['claude', 'Foundry', {}, { CLAUDE_CODE_USE_FOUNDRY: '1' }, ['azure']],
    [
      'claude',
      'Foundry by a key',
      {},
      { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_API_KEY: 'SECRET-foundry' },
      ['foundry'],
    ],
    [
      'claudex',
      'its own key',
      { 'bin/claudex': script(`${WRAPPER} ANTHROPIC_AUTH_TOKEN=x`) },
      { ...KEY, ...GATEWAY },
      OF_CLAUDEX,
    ],
    [
      'claudex',
      'a key from a variable',
      { 'bin/claudex': script(`${WRAPPER} ANTHROPIC_AUTH_TOKEN="\${MY_PROXY_KEY}"`) },
      KEY,
      [...OF_CLAUDEX, 'mine'],
    ],
    [
      'claudex',
      'a key from a file',
      {
        'bin/claudex': script('. ~/.config/claudex/env'),
        '.config/claudex/env': 'A=SECRET-file',
        '.config/claudex/history.jsonl': 'SECRET-history',
      },
      KEY,
      [...OF_CLAUDEX, 'file'],
    ],
    ['claudex', 'a proxy with no key', { 'bin/claudex': script(WRAPPER) }, { ...KEY, ...GATEWAY }, OF_CLAUDEX],
    ['claudex', "the user's gateway", {}, { ...KEY, ...GATEWAY }, [...OF_CLAUDEX, 'gateway']],
    ['claudex', "the judges' program", {}, { CLAUDE: '~/bin/claudex' }, [...OF_CLAUDEX, 'account', 'claude-access']],
    ['codex', 'a subscription', {}, KEY, ['codex-access']],
    [
      'codex',
      'a saved key',
      { '.codex/auth.json': { OPENAI_API_KEY: 'SECRET-saved', tokens: { access_token: 'SECRET-old' } } },
      {},
      ['saved'],
    ],
    ['codex', 'a key', {}, { CODEX_API_KEY: 'SECRET-codex-key' }, ['codex-key']],
    ['codex', "a provider's key", provider('env_key = "OPENAI_API_KEY"'), {}, ['openai']],
    ['codex', 'a key in .env', provider('env_key = "MY_KEY"'), {}, ['dotenv']],
    ['codex', 'a header', provider('env_http_headers = { key = "MY_PROXY_KEY" }'), {}, ['mine']],
    ['codex', 'a helper', provider('auth = { command = "cat", args = ["../.aws/vault"] }'), {}, ['aws-vault']],
    ['codex', 'Bedrock', provider('aws = { profile = "work" }'), {}, ['aws-work']],
    [
      'codex',
      "a wrapper's profile",
      { ...provider(''), '.codex/two.config.toml': 'model_provider = "other"', 'bin/codex': script(': codex -p two') },
      {},
      ['other'],
    ],
  ])('%s with %s sees only its own', async (program, _, files, variables, expected) => {
    const { run } = scratchUser({ ...FILES, ...files }, { ...VARIABLES, ...variables });
    expect(secretsIn((await run(program, LOOK)).stdout)).toEqual(expected.toSorted());
  });
});

test.each([
  ['claude', {}, {}, ['api.anthropic.com:443']],
  [
    'claude',
    { '.claude/settings.json': { env: { ANTHROPIC_BASE_URL: 'http://localhost:4000/a' } } },
    GATEWAY,
    ['localhost:4000'],
  ],
  ['claude', {}, { ...BEDROCK, AWS_PROFILE: 'role', AWS_REGION: 'eu-west-1' }, ['sts.eu-west-1.amazonaws.com:443']],
  ['claude', {}, { CLAUDE_CODE_USE_VERTEX: 'true' }, ['oauth2.googleapis.com:443', 'www.googleapis.com:443']],
  ['claudex', { 'bin/claudex': script(`${WRAPPER} ANTHROPIC_AUTH_TOKEN=x`) }, GATEWAY, ['127.0.0.1:8317']],
  ['codex', {}, {}, ['chatgpt.com:443']],
  ['codex', {}, { CODEX_API_KEY: 'x' }, ['api.openai.com:443']],
  ['codex', provider('base_url = "http://[::1]:9000/v1"'), {}, ['[::1]:9000']],
])('%s with %j and %j needs the hosts %j', (program, files, variables, hosts) => {
  expect(scratchUser({ ...FILES, ...files }, variables).login(program).hosts).toEqual(hosts);
});

describe.each([
  [
    'claude',
    '.claude/settings.json',
    '{\n"env": {"ANTHROPIC_BASE_URL": "http://gateway", "A": "SECRET-a"}\n}\n',
    'JSON',
  ],
  ['codex', '.codex/config.toml', 'openai_base_url = "http://gateway"\na = "SECRET-a"\n', 'TOML'],
])('the settings of %s', (program, path, text, format) => {
  test('are read with a byte-order mark and CRLF', () => {
    const { login } = scratchUser({ [path]: `\ufeff${text.replaceAll('\n', '\r\n')}` });
    expect(login(program).hosts).toEqual(['gateway:80']);
  });

  test('may be empty', () => {
    expect(scratchUser({ [path]: '\n' }).login(program).hosts).toEqual(scratchUser().login(program).hosts);
  });

  test('are refused when broken, by line and with no quotation', () => {
    const { login, home } = scratchUser({ [path]: text.replace('"SECRET-a"', '"SECRET-a",') });
    const message = `The settings file ${join(home, path)} is not valid ${format}, at line 2. Correct it.`;
    expect(() => login(program)).toThrow(expect.objectContaining({ code: 'BAD_INPUT', message }));
  });
});
