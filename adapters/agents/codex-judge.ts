import { homedir } from 'node:os';
import type { AgentCall } from '../../actors/ports/agents.ts';
import { orUndefined } from '../errors/or-undefined.ts';
import { readCodexSettings } from '../sandbox/login/codex/settings.ts';
import { asObject } from '../text/json.ts';

// An AGENTS.md in the judged tree may be a candidate's own.
const SETTINGS = ['web_search="disabled"', 'project_doc_max_bytes=0'];

/** Leaves a judge only its shell. The user's MCP servers run outside Codex's read-only sandbox, so each is turned off. */
export function judgeSettings({ confinement }: AgentCall, env: NodeJS.ProcessEnv): string[] {
  if (confinement) return SETTINGS;
  const user = orUndefined(() => readCodexSettings(env, env.HOME || homedir(), { text: '' }));
  const servers = Object.keys(asObject(user?.settings.mcp_servers)).map(
    (name) => `${JSON.stringify(name)}={enabled=false}`,
  );
  return [...SETTINGS, `mcp_servers={${servers.join(',')}}`];
}
