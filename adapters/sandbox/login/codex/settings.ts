import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { parse } from 'smol-toml';
import { asObject, asText, type JsonObject } from '../../../text/json.ts';
import { pick } from '../parts/grant.ts';
import { readSettings } from '../parts/settings-file.ts';
import type { Wrapper } from '../parts/wrapper.ts';

export interface CodexSettings {
  folder: string;
  /** `config.toml`, with the profile in use laid over it. */
  settings: JsonObject;
  /** The profile that a wrapper asks for. */
  profile?: string;
  providerName: string;
  provider: JsonObject;
  /** With `.env` laid over it. */
  env: NodeJS.ProcessEnv;
}

export function readCodexSettings(
  env: NodeJS.ProcessEnv,
  home: string,
  { text }: Pick<Wrapper, 'text'>,
): CodexSettings {
  const folder = resolve(env.CODEX_HOME || join(home, '.codex'));
  const read = (name: string): JsonObject => readSettings(join(folder, name), 'TOML', parse);
  const base = read('config.toml');
  const profile = /codex\b.*\s(?:-p|--profile)[ =]["']?([\w-]+)/.exec(text)?.[1];
  const older = asObject(asObject(base.profiles)[profile ?? asText(base.profile)]);
  const settings = { ...base, ...older, ...(profile && read(`${profile}.config.toml`)) };
  const asked = /\bmodel_provider=[\\"']*([\w-]+)/.exec(text)?.[1];
  const providerName = asked || asText(settings.model_provider) || 'openai';
  const providerIn = (layer: JsonObject): JsonObject => asObject(asObject(layer.model_providers)[providerName]);
  const dotenv = readSettings(join(folder, '.env'), 'variables', parseEnv) as NodeJS.ProcessEnv;
  return {
    folder,
    settings,
    profile,
    providerName,
    provider: { ...providerIn(base), ...providerIn(settings) },
    // Codex does not take its own variables from there.
    env: { ...env, ...pick(dotenv, (name) => !name.startsWith('CODEX_')) },
  };
}
