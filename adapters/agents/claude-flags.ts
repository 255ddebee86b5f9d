import { readFileSync } from 'node:fs';
import type { AgentCall } from '../../actors/ports/agents.ts';
import { type Invocation, isConfinedProbe, schemaText, writeCallFile } from './dialect.ts';
import { judgeLogin } from './judge-login.ts';

// Naming the tools keeps out the one that starts sub-agents, which could run on any model.
const TOOLS = { unit: 'Bash,Read,Edit,Write,Glob,Grep', judge: 'Read,Grep,Glob' };

/** About a quarter of a minute, where the program's own ten take three minutes. */
const RETRIES = '5';

export function invokeClaude(call: AgentCall, env: NodeJS.ProcessEnv): Invocation {
  const login = call.role === 'judge' ? judgeLogin(call, env) : undefined;
  const flags = [
    ...['-p', '--model', call.model],
    ...(call.effort ? ['--effort', call.effort] : []),
    ...['--tools', isConfinedProbe(call) ? '' : TOOLS[call.role]],
    ...(login ? ['--permission-mode', 'dontAsk', '--restricted', ...login.flags] : unitFlags(call)),
    ...['--strict-mcp-config', '--no-session-persistence', '--disable-slash-commands'],
    ...['--output-format', 'stream-json', '--verbose'],
    ...(call.schema ? ['--json-schema', schemaText(call.schema)] : []),
  ];
  return {
    flags,
    stdinPath: promptAsText(call),
    files: [],
    env: {
      ...login?.env,
      CLAUDE_CODE_MAX_RETRIES: call.probe ? '1' : (env.CLAUDE_CODE_MAX_RETRIES ?? RETRIES),
      // Or `@path` in a prompt would inline that file.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
      // Or a unit's notes would reach the next occupant of its workspace.
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    },
  };
}

/** No flag stops `claude` from taking a first word like `/cost` for its own command. A space before it does. */
function promptAsText({ folder, promptPath }: AgentCall): string {
  const prompt = readFileSync(promptPath);
  if (!/^\/[\w:-]+(?:\s|$)/.test(prompt.toString('utf8', 0, 200))) return promptPath;
  return writeCallFile(folder, 'prompt-as-text.txt', Buffer.concat([Buffer.from(' '), prompt]));
}

function unitFlags({ outputFolder }: AgentCall): string[] {
  const hooks = { PostToolUse: warningHook('PostToolUse'), PostToolUseFailure: warningHook('PostToolUseFailure') };
  return [
    ...['--allowedTools', 'Bash', '--permission-mode', 'acceptEdits'],
    ...(outputFolder ? ['--add-dir', outputFolder] : []),
    // The repository's settings are left out for their hooks. The user's may name their proxy, and in the
    // sandbox nothing else is left of them.
    ...['--setting-sources', 'user', '--settings', JSON.stringify({ hooks })],
  ];
}

/** Plain shell, so that it costs a tool call next to nothing. The path comes from the unit's environment. */
function warningHook(event: string): object[] {
  const output = JSON.stringify({ hookSpecificOutput: { hookEventName: event, additionalContext: '%s' } });
  const text = `$(tr '\\000-\\037' ' ' <"$CAMPAIGN_WARNING_PATH" | sed 's/["\\\\]/\\\\&/g')`;
  const command = `if [ -s "$CAMPAIGN_WARNING_PATH" ]; then printf '${output}' "${text}"; fi`;
  return [{ hooks: [{ type: 'command', command }] }];
}
