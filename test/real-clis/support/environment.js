import { dirname, join } from 'node:path';
import { projectRoot, scratchFolder, writeFiles } from '../../support/scratch.js';

export const installed = (name) => join(projectRoot, 'test/real-clis/node_modules/.bin', name);

/**
 * The whole environment for a coordinator whose agents are the installed programs: a fresh home, dummy keys,
 * and the server at `url`. Pass it as it is, and never on top of `process.env`.
 */
export function isolatedEnvironment(url, home = scratchFolder()) {
  writeFiles(home, {
    '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
`,
  });
  return {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    CLAUDE: installed('claude'),
    CLAUDEX: installed('claude'),
    CODEX: installed('codex'),
    ANTHROPIC_API_KEY: 'dummy',
    ANTHROPIC_BASE_URL: url,
    OPENAI_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}
