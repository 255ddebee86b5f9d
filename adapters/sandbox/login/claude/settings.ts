import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { orUndefined } from '../../../errors/or-undefined.ts';
import { asObject, type JsonObject, parseJson } from '../../../text/json.ts';
import { THROWAWAY_ROOT } from '../../parts/provision.ts';
import { CERTIFICATES, isSecret, type Variables } from '../parts/grant.ts';
import { readSettings } from '../parts/settings-file.ts';

export const CLAUDE_FOLDER = `${THROWAWAY_ROOT}/claude`;
/** In the sandbox. It holds only what reaches the backend. */
export const CLAUDE_SETTINGS_PATH = `${CLAUDE_FOLDER}/settings.json`;

/** Variables that suit a call to its backend, whichever that is. */
export const isTuning = (name: string): boolean =>
  CERTIFICATES.test(name) ||
  /^(API_TIMEOUT_MS|DISABLE_PROMPT_CACHING\w*|ANTHROPIC_BETAS)$/.test(name) ||
  /^CLAUDE_CODE_(DISABLE_EXPERIMENTAL_BETAS|MAX_(OUTPUT|CONTEXT)_TOKENS|ATTRIBUTION_HEADER|CERT_STORE)$/.test(name);

/** Variables that tell where the user's own backend is, and how to be let through to it. */
export const isRouting = (name: string): boolean =>
  (name.startsWith('ANTHROPIC_') && !isSecret(name)) ||
  /^(ANTHROPIC_CUSTOM_HEADERS|CLAUDE_CODE_(CLIENT_(CERT|KEY|KEY_PASSPHRASE)|SKIP_\w+_AUTH))$/.test(name);

export interface ClaudeSettings {
  folder: string;
  settings: JsonObject;
  /** `.claude.json`, with the account. */
  state: JsonObject;
  /** The `env` of both, which `claude` lays over its environment. */
  variables: Variables;
}

export function readClaudeSettings(env: NodeJS.ProcessEnv, home: string): ClaudeSettings {
  const folder = resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'));
  const settings = readSettings(join(folder, 'settings.json'), 'JSON', JSON.parse);
  // The program owns this file, and recovers from a broken one.
  const stateText = orUndefined(() => readFileSync(join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'), 'utf8'));
  const state = asObject(parseJson(stateText?.trim() ?? ''));
  const entries = Object.entries({ ...asObject(state.env), ...asObject(settings.env) });
  return {
    folder,
    settings,
    state,
    variables: Object.fromEntries(entries.map(([name, value]) => [name, `${value ?? ''}`])),
  };
}
