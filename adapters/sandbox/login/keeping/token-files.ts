import { readFileSync } from 'node:fs';
import { orUndefined } from '../../../errors/or-undefined.ts';
import { asObject, asText, type JsonObject, parseJson } from '../../../text/json.ts';
import type { Renewal, TokenOwner } from './keeping.ts';

/** How long Codex trusts a token that does not state its own expiry. */
const CODEX_LIFE_MS = 8 * 86_400_000;
const CLAUDE_KEYS = ['accessToken', 'expiresAt', 'scopes', 'subscriptionType', 'rateLimitTier'];
const CODEX_KEYS = [
  'OPENAI_API_KEY',
  'agent_identity',
  'personal_access_token',
  'bedrock_api_key',
  'bedrock_access_keys',
];

/** The login in a token file. */
export interface Tokens {
  /** The file as an agent gets it: no refresh token, and nothing of other services. */
  lent: JsonObject;
  /** Missing when the login cannot be refreshed. */
  access?: { token: string; expiresAt: number };
}

const READERS: Record<TokenOwner, (file: JsonObject) => Tokens | undefined> = { claude: readClaude, codex: readCodex };

/** Undefined when the file holds no login, which is also so for an instant while a program rewrites it. */
export function readTokens({ owner, path }: Pick<Renewal, 'owner' | 'path'>): Tokens | undefined {
  const text = orUndefined(() => new TextDecoder().decode(readFileSync(path))) ?? '';
  return READERS[owner](asObject(parseJson(text)));
}

function readClaude(file: JsonObject): Tokens | undefined {
  const login = asObject(file.claudeAiOauth);
  const token = asText(login.accessToken);
  if (!token) return undefined;
  return {
    lent: { claudeAiOauth: { ...valuesOf(login, CLAUDE_KEYS), refreshToken: null } },
    access: login.refreshToken ? { token, expiresAt: Number(login.expiresAt) || Infinity } : undefined,
  };
}

function readCodex(file: JsonObject): Tokens | undefined {
  const { auth_mode, last_refresh } = file;
  const usesTokens = auth_mode ? /^chatgpt/i.test(asText(auth_mode)) : !CODEX_KEYS.some((key) => file[key]);
  if (!usesTokens) return { lent: { auth_mode, ...valuesOf(file, CODEX_KEYS) } };
  const login = asObject(file.tokens);
  const token = asText(login.access_token);
  if (!token) return undefined;
  const claims = asObject(parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()));
  const expiresAt = Number(claims.exp) * 1000 || Date.parse(asText(last_refresh)) + CODEX_LIFE_MS || Infinity;
  const tokens = { ...valuesOf(login, ['id_token', 'access_token', 'account_id']), refresh_token: 'withheld' };
  return { lent: { auth_mode, tokens, last_refresh }, access: login.refresh_token ? { token, expiresAt } : undefined };
}

const valuesOf = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(keys.map((key) => [key, object[key]]));
