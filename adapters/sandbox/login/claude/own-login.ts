import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asText } from '../../../text/json.ts';
import { awsGrant } from '../clouds/aws.ts';
import { azureGrant } from '../clouds/azure.ts';
import { googleGrant } from '../clouds/google.ts';
import { type Grant, LOAN_FOLDER, matching, named, pick, shellHelper } from '../parts/grant.ts';
import { onlyKeys } from '../parts/settings-file.ts';
import { CLAUDE_FOLDER, CLAUDE_SETTINGS_PATH, type ClaudeSettings, isRouting } from './settings.ts';

const HELPER_LIFE_MS = 5 * 60_000;
const ACCOUNT_KEYS = ['oauthAccount', 'primaryApiKey', 'hasCompletedOnboarding', 'userID'];

/** How the user's plain `claude` reaches its backend. */
export interface Backend extends ClaudeSettings {
  env: NodeJS.ProcessEnv;
  home: string;
  program: string;
}

/** The one login that `claude` would choose, in its own order. */
export function ownLogin(backend: Backend): Grant[] {
  const { env, settings } = backend;
  const models = { files: { [CLAUDE_SETTINGS_PATH]: JSON.stringify(onlyKeys(settings, ['modelOverrides'])) } };
  const clouds = cloudGrants(backend);
  if (clouds.length > 0) return [routingGrant(env), models, ...clouds];
  const anthropic = { urls: [env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com'] };
  return [routingGrant(env), models, anthropic, keyGrant(backend) ?? accountGrant(backend)];
}

export const routingGrant = (env: NodeJS.ProcessEnv): Grant => ({
  variables: pick(env, isRouting),
  urls: Object.values(matching(env, /^ANTHROPIC_(\w+_)?BASE_URL$/)),
});

export function keyGrant(backend: Backend): Grant | undefined {
  const { env } = backend;
  const name = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'].find((key) => env[key]);
  return name ? { variables: named(env, name) } : helperGrant('apiKeyHelper', backend);
}

function helperGrant(name: string, { settings, env, home }: Backend): Grant | undefined {
  const command = asText(settings[name]);
  if (!command) return undefined;
  const lifeMs = Number.parseInt(env.CLAUDE_CODE_API_KEY_HELPER_TTL_MS ?? '', 10);
  const inside = { ...onlyKeys(settings, ['modelOverrides']), [name]: `cat ${LOAN_FOLDER}/${name}` };
  return {
    helpers: [shellHelper(name, command, home, lifeMs >= 0 ? lifeMs : HELPER_LIFE_MS)],
    files: { [CLAUDE_SETTINGS_PATH]: JSON.stringify(inside) },
    // Or a key could be kept for its whole life outside, and then again inside.
    variables: { CLAUDE_CODE_API_KEY_HELPER_TTL_MS: '1000' },
  };
}

function accountGrant({ env, folder, state, program }: Backend): Grant {
  if (env.CLAUDE_CODE_OAUTH_TOKEN) return { variables: named(env, 'CLAUDE_CODE_OAUTH_TOKEN') };
  const path = join(env.CLAUDE_SECURESTORAGE_CONFIG_DIR || folder, '.credentials.json');
  const tokens = { owner: 'claude', path, program, shownAt: `${CLAUDE_FOLDER}/.credentials.json` } as const;
  return {
    files: { [`${CLAUDE_FOLDER}/.claude.json`]: JSON.stringify(onlyKeys(state, ACCOUNT_KEYS)) },
    tokens: existsSync(path) ? tokens : undefined,
  };
}

function cloudGrants(backend: Backend): Grant[] {
  const { env, home } = backend;
  const isOn = (name: string): boolean => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_${name}`]?.trim() ?? '');
  const clouds: Record<string, () => Grant> = {
    BEDROCK: aws,
    MANTLE: aws,
    ANTHROPIC_AWS: aws,
    VERTEX: () => googleGrant(env, home),
    FOUNDRY: () => (env.ANTHROPIC_FOUNDRY_API_KEY ? {} : azureGrant(env)),
  };

  function aws(): Grant {
    const exported = helperGrant('awsCredentialExport', backend);
    return exported ? { ...exported, variables: matching(env, /^AWS_(DEFAULT_)?REGION$/) } : awsGrant(env, home);
  }

  return Object.entries(clouds).flatMap(([cloud, credentials]) => {
    if (!isOn(`USE_${cloud}`)) return [];
    const own = matching(env, new RegExp(`^(CLAUDE_CODE_USE_${cloud}$|ANTHROPIC_${cloud.replace('ANTHROPIC_', '')}_)`));
    const regions = matching(
      env,
      cloud === 'VERTEX' ? /^(CLOUD_ML_REGION$|VERTEX_REGION_)/ : /^AWS_(DEFAULT_)?REGION$/,
    );
    // With the cloud's own login skipped, a gateway stands before it and takes a key.
    return [
      { variables: { ...own, ...regions } },
      isOn(`SKIP_${cloud}_AUTH`) ? (keyGrant(backend) ?? {}) : credentials(),
    ];
  });
}
