import type { TokenOwner } from './keeping.ts';

/** Variables that would have a program pass over its token file. */
export const OTHER_LOGINS = /^(ANTHROPIC_|CLAUDE_CODE_(USE_|OAUTH_TOKEN|SIMPLE)|CODEX_(API_KEY|ACCESS_TOKEN)$)/;

export const QUIET_CLAUDE = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' };

export const QUIET_CODEX = ['check_for_update_on_startup=false', 'analytics.enabled=false', 'feedback.enabled=false'];

/** The arguments with which each program calls the backend at `url` on its login, with none of the user's settings. */
export const IDLE_CALLS: Record<TokenOwner, (url: string) => string[]> = {
  claude: (url) => [
    ...['-p', 'Hello.', '--tools', '', '--setting-sources', '', '--strict-mcp-config', '--no-session-persistence'],
    // Unlike variables, settings win over a wrapper.
    '--settings',
    JSON.stringify({ env: { ...QUIET_CLAUDE, ANTHROPIC_BASE_URL: url, CLAUDE_CODE_MAX_RETRIES: '1' } }),
  ],
  codex: (url) => [
    ...['exec', '--ignore-user-config', '--ephemeral', '--skip-git-repo-check', '--sandbox', 'read-only'],
    ...[
      'model_provider="renewal"',
      `model_providers.renewal={name="renewal",base_url="${url}",requires_openai_auth=true,request_max_retries=0,stream_max_retries=0}`,
      ...['unbounded_connection_retries', 'hooks', 'apps', 'plugins', 'memories', 'shell_snapshot'].map(
        (feature) => `features.${feature}=false`,
      ),
      ...QUIET_CODEX,
    ].flatMap((setting) => ['-c', setting]),
    'Hello.',
  ],
};
