import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../support/scratch.js';
import { prepareAgent } from './support/call-agent.js';
import { prepareSubscriber } from './support/subscription.js';

/** For wire formats that the scripted model does not speak: it only notes who asked for a model, and refuses. */
async function startDoor(statusFor = () => 400) {
  const callers = [];
  const server = createServer((request, response) => {
    const { authorization = '' } = request.headers;
    const asksModel = request.method === 'POST' && /invoke|responses/.test(request.url);
    if (asksModel) callers.push(authorization);
    request.resume().on('end', () => response.writeHead(asksModel ? statusFor(authorization) : 426).end('{}'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, callers };
}

const KEYS = { AccessKeyId: 'MADEUP', SecretAccessKey: 'made-up', SessionToken: 'made-up' };

test.each([
  ['keys', { '.aws/credentials': '[work]\naws_access_key_id = MADEUP\naws_secret_access_key = made-up\n' }, {}],
  [
    'a credential process',
    {
      '.aws/config': '[profile work]\ncredential_process = cat vault\n',
      vault: JSON.stringify({ Version: 1, ...KEYS }),
    },
    {},
  ],
  ['awsCredentialExport', { vault: JSON.stringify({ Credentials: KEYS }) }, { awsCredentialExport: 'cat ~/vault' }],
])('a judge signs its call to Bedrock with %s', async (_, files, settings) => {
  const { url, callers } = await startDoor();
  const { call, home } = await prepareAgent('claudex', () => ({ status: 400 }));
  const env = {
    CLAUDE_CODE_USE_BEDROCK: 1,
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_PROFILE: 'work',
    AWS_REGION: 'eu-west-1',
  };
  writeFiles(home, { ...files, '.claude/settings.json': JSON.stringify({ ...settings, env }) });
  await call({ role: 'judge', model: 'opus' });
  expect(callers[0]).toMatch(/Credential=MADEUP\/\d+\/eu-west-1\/bedrock/);
});

test("codex's own provider takes the subscription, and its refresh after a refusal", async () => {
  const { call, home, tokens } = await prepareSubscriber('codex', () => ({ status: 400 }));
  const isAccepted = (authorization) => tokens.accepts(authorization.replace('Bearer ', ''));
  const { url, callers } = await startDoor((authorization) => (isAccepted(authorization) ? 400 : 401));
  writeFiles(home, { '.codex/config.toml': `openai_base_url = "${url}"\nchatgpt_base_url = "${tokens.url}"\n` });
  tokens.revokeAccess();
  await call();
  expect([callers[0], callers.at(-1)].map(isAccepted)).toEqual([false, true]);
  expect(tokens).toMatchObject({ refreshes: 1, reuses: 0 });
});
