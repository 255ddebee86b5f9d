import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../../support/scratch.js';

const CLAUDE_TOKEN_HOST = 'platform.claude.com';
const HOUR_S = 3600;

const jwt = (claims) =>
  [{ alg: 'none' }, claims, 'unsigned']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');

/**
 * An OAuth server on loopback whose refresh tokens work once, and whose refresh revokes the access token before.
 * `claude` cannot be given another address, so this is also its HTTPS proxy. That forwards nothing: it answers for the
 * token host itself, with a certificate made here, and refuses the rest.
 */
export async function startTokenServer() {
  const state = { refreshes: 0, reuses: 0, elsewhere: [], beforeAnswer: async () => {} };
  let serial = 0;
  let current;

  /** A new login, which ends the one before. */
  function issue(lifeSeconds = HOUR_S) {
    const exp = Math.floor(Date.now() / 1000) + lifeSeconds;
    const account = { chatgpt_account_id: 'account', chatgpt_user_id: 'user', chatgpt_plan_type: 'plus' };
    const token = jwt({ exp, serial: ++serial, email: 'user@example.com', 'https://api.openai.com/auth': account });
    current = { id_token: token, access_token: token, refresh_token: `made-up-refresh-${serial}`, exp };
    return current;
  }

  async function serve(request, response) {
    const body = await text(request);
    const answer = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (!request.url.endsWith('/oauth/token')) return answer(404, {});
    if (/made-up-refresh-\d+/.exec(body)?.[0] !== current.refresh_token) {
      state.reuses++;
      return answer(400, { error: 'invalid_grant' });
    }
    state.refreshes++;
    const tokens = issue();
    await state.beforeAnswer();
    answer(200, { ...tokens, token_type: 'Bearer', expires_in: HOUR_S, scope: 'user:inference user:profile' });
  }

  const { key, cert } = makeCertificate();
  const secure = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, serve);
  const server = createServer(serve).on('connect', (request, socket) => {
    socket.on('error', () => {});
    if (request.url !== `${CLAUDE_TOKEN_HOST}:443`) {
      state.elsewhere.push(request.url);
      return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(state, {
    url,
    issue,
    revokeAccess: () => Object.assign(current, { exp: 0 }),
    accepts: (token) => token === current.access_token && current.exp * 1000 > Date.now(),
    env: {
      HTTPS_PROXY: url,
      NO_PROXY: '127.0.0.1',
      NODE_EXTRA_CA_CERTS: cert,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token`,
    },
  });
}

function makeCertificate() {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchFolder(), name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
  const names = ['-subj', `/CN=${CLAUDE_TOKEN_HOST}`, '-addext', `subjectAltName=DNS:${CLAUDE_TOKEN_HOST}`];
  execFileSync('openssl', [...request, ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { key, cert };
}
