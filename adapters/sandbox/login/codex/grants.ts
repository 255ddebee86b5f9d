import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { asObject, asText, type JsonObject } from '../../../text/json.ts';
import { type Subject, THROWAWAY_ROOT } from '../../parts/provision.ts';
import { awsGrant } from '../clouds/aws.ts';
import { QUIET_CODEX } from '../keeping/idle-calls.ts';
import { NO_TOKEN_SERVER } from '../keeping/refusals.ts';
import { readTokens } from '../keeping/token-files.ts';
import { CERTIFICATES, type Grant, type Grants, LOAN_FOLDER, matching, named } from '../parts/grant.ts';
import { onlyKeys } from '../parts/settings-file.ts';
import { readWrapper, type Wrapper } from '../parts/wrapper.ts';
import { type CodexSettings, readCodexSettings } from './settings.ts';

const FOLDER = `${THROWAWAY_ROOT}/codex`;
const BACKEND_KEYS = ['openai_base_url', 'chatgpt_base_url', 'forced_login_method', 'forced_chatgpt_workspace_id'];
const ROUTING = /^(OPENAI_(BASE_URL|ORGANIZATION|ORG_ID|PROJECT|PROJECT_ID)|CODEX_(CA_CERTIFICATE|OSS_\w+))$/;
const KEYS = ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN'];
const HELPER = 'auth.command';
const HELPER_LIFE_MS = 5 * 60_000;

/** What `codex`, or a wrapper around it, gets. */
export function codexGrants({ command, home }: Subject): Grants {
  const [path = ''] = command.argv;
  const wrapper = readWrapper(path);
  const user = readCodexSettings(command.env, home, wrapper);
  const { env, provider, profile } = user;
  const headers = Object.values(asObject(provider.env_http_headers)).map(asText);
  const common: Grant = {
    variables: {
      ...matching(env, CERTIFICATES),
      ...matching(env, ROUTING),
      ...named(env, ...headers, ...wrapper.reads),
      CODEX_HOME: FOLDER,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: NO_TOKEN_SERVER,
    },
    files: { [`${FOLDER}/config.toml`]: configOf(user), ...(profile && { [`${FOLDER}/${profile}.config.toml`]: '' }) },
    programs: ['codex'],
    urls: [asText(provider.base_url)],
  };
  return { grants: [common, ...loginGrants(user, wrapper, path, home)], outside: env };
}

function configOf({ settings, providerName, provider }: CodexSettings): string {
  const auth = { command: 'cat', args: [`${LOAN_FOLDER}/${HELPER}`], refresh_interval_ms: 1000 };
  const inside: JsonObject = { ...provider, ...(hasHelper(provider) && { auth }) };
  return stringify({
    ...parse(QUIET_CODEX.join('\n')),
    ...onlyKeys(settings, BACKEND_KEYS),
    model_provider: providerName,
    model_providers: Object.keys(inside).length > 0 ? { [providerName]: inside } : {},
  });
}

const hasHelper = (provider: JsonObject): boolean => asText(asObject(provider.auth).command) !== '';

function loginGrants(user: CodexSettings, { sets }: Wrapper, program: string, home: string): Grant[] {
  const { env, provider, providerName } = user;
  if (provider.env_key) return [{ variables: named(env, asText(provider.env_key)) }];
  if (hasHelper(provider)) return [helperGrant(asObject(provider.auth), user.folder)];
  if (provider.aws || providerName.startsWith('amazon-bedrock'))
    return [awsGrant(env, home, asText(asObject(provider.aws).profile) || undefined)];
  if (provider.experimental_bearer_token || (providerName !== 'openai' && !provider.requires_openai_auth)) return [];
  return openAiGrants(
    user,
    program,
    KEYS.some((name) => name in sets),
  );
}

function helperGrant({ command, args, cwd, refresh_interval_ms }: JsonObject, folder: string): Grant {
  const argv = [command, ...(Array.isArray(args) ? args : [])].map(asText);
  // Zero means only after a refusal.
  const lifeMs = Number(refresh_interval_ms ?? HELPER_LIFE_MS) || Number.MAX_SAFE_INTEGER;
  return { helpers: [{ name: HELPER, argv, cwd: resolve(folder, asText(cwd)), lifeMs }] };
}

function openAiGrants(
  { env, settings, provider, folder }: CodexSettings,
  program: string,
  hasOwnKey: boolean,
): Grant[] {
  const chosen = asText(provider.base_url) || asText(settings.openai_base_url) || env.OPENAI_BASE_URL;
  const api = { urls: [chosen || 'https://api.openai.com'] };
  if (hasOwnKey) return [api];
  const key = KEYS.find((name) => env[name]);
  if (key) return [api, { variables: named(env, key) }];
  const tokens = { owner: 'codex', path: join(folder, 'auth.json'), program, shownAt: `${FOLDER}/auth.json` } as const;
  if (!existsSync(tokens.path)) return [api, { variables: named(env, 'OPENAI_API_KEY') }];
  const chatgpt = { urls: [chosen, asText(settings.chatgpt_base_url) || 'https://chatgpt.com'] };
  const lent = readTokens(tokens)?.lent;
  return [lent && !lent.tokens ? api : chatgpt, { tokens }];
}
