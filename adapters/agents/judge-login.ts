import { homedir } from 'node:os';
import type { AgentCall } from '../../actors/ports/agents.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { CLAUDE_SETTINGS_PATH, readClaudeSettings } from '../sandbox/login/claude/settings.ts';
import { asText } from '../text/json.ts';
import type { Invocation } from './dialect.ts';

const HELPERS = ['apiKeyHelper', 'awsCredentialExport', 'awsAuthRefresh', 'gcpAuthRefresh'];
const LOGIN_VARIABLES =
  /^(ANTHROPIC_|AWS_|AZURE_|GOOGLE_|GCLOUD_|CLOUD_ML_|VERTEX_|NODE_EXTRA_CA_CERTS$|(HTTPS?|NO)_PROXY$|CLAUDE_CODE_(USE_|SKIP_\w+_AUTH|CLIENT_|OAUTH_TOKEN|API_KEY_HELPER))/i;

/** `--restricted` ignores the user's settings, so the login that they hold is handed over apart. */
export function judgeLogin({ confinement }: AgentCall, env: NodeJS.ProcessEnv): Pick<Invocation, 'flags' | 'env'> {
  if (confinement) return { flags: ['--settings', CLAUDE_SETTINGS_PATH], env: {} };
  // A judge that needs nothing of a broken file is not stopped by it.
  const { settings = {}, variables = {} } = orUndefined(() => readClaudeSettings(env, env.HOME || homedir())) ?? {};
  const helpers = HELPERS.filter((name) => asText(settings[name]));
  // A helper's command may hold a key, so it stays off the command line.
  const calls = Object.fromEntries(helpers.map((name) => [name, `eval "$CAMPAIGN_${name}"`]));
  return {
    flags: helpers.length > 0 ? ['--settings', JSON.stringify(calls)] : [],
    env: Object.fromEntries([
      ...Object.entries(variables).filter(([name]) => LOGIN_VARIABLES.test(name)),
      ...helpers.map((name) => [`CAMPAIGN_${name}`, asText(settings[name])]),
    ]),
  };
}
