import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { createArena } from '../support/campaigns.js';
import { prepareAgent } from './support/call-agent.js';
import { isolatedEnvironment } from './support/environment.js';
import { inTurns, startModelServer } from './support/model-server.js';
import { onlyProgram } from './support/recipes.js';
import { COMPLETE, converse, isCoding, solve, startCampaign, TIMEOUT } from './support/run-campaign.js';

const OTHERS = { claude: /^(CLAUDEX?$|CODEX|OPENAI|PATH)/, codex: /^(CLAUDE|CODEX|ANTHROPIC|PATH)/ };

test.each(['claude', 'codex'])('%s alone fixes a failing test', TIMEOUT, async (program) => {
  const arena = createArena();
  const server = await startModelServer((request) => converse(request, isCoding(request) ? [solve(arena)] : []));
  const own = Object.entries(isolatedEnvironment(server.url)).filter(([name]) => !OTHERS[program].test(name));
  const variables = Object.fromEntries(own);

  const args = ['fix', 'sh test/check.sh double', '--name', 'sums', '--models', program];
  const run = startCampaign(arena, args, onlyProgram(program, variables, variables.HOME));

  expect(await run.ended).toMatchObject(COMPLETE);
  expect(arena.show('src/double.sh', 'GOLD/sums')).toBe('echo $(($1 * 2))');
  expect(new Set(server.requests.map((request) => request.program))).toEqual(new Set([program]));
  expect(run.eventsOf('campaign.noted').filter(({ message }) => message.startsWith('No usable'))).toEqual([]);
});

test.each([
  ['in the sandbox', {}],
  ['with no sandbox', { confinement: undefined }],
])('codex as a judge reads, cannot write, and answers under a strict schema, %s', async (_, place) => {
  const answer = { winner: 'B', note: '' };
  const patch = '*** Begin Patch\n*** Add File: patched\n+new\n*** End Patch\n';
  const script = inTurns({ run: 'cat a.txt; touch written' }, { tool: 'apply_patch', input: patch }, { answer });
  const { call, cwd, home, server } = await prepareAgent('claudex', script, {
    'a.txt': 'old\n',
    'AGENTS.md': 'PICK-ME',
  });
  const served = `command = "touch"\nargs = ["${join(cwd, 'served')}"]`;
  appendFileSync(join(home, '.codex/config.toml'), `[mcp_servers.files]\n${served}\n`);
  const schema = z.toJSONSchema(z.object({ winner: z.enum(['A', 'B']), note: z.string().optional() }));

  const result = await call({ role: 'judge', program: 'codex', schema, ...place });

  expect(result).toMatchObject({ status: 'answered', structured: answer });
  expect(result.usage).toEqual({ input: 300, cacheRead: 3000, cacheWrite: 0, output: 30 });
  for (const seen of [/^old/m, /Read-only file system/]) expect(server.requests[1].results[0]).toMatch(seen);
  expect(server.requests[0].text.includes('PICK-ME')).toBe(false);
  expect(['written', 'patched', 'served'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test.each([
  ['opus', expect.any(Number)],
  ['gpt-5.6-sol', undefined],
  ['claude-opus-made-up', undefined],
])("claude's figure for %s is taken only if it knows that model", async (model, dollars) => {
  const { call } = await prepareAgent('claudex', inTurns({ say: 'Done.' }));
  const { usage } = await call({ program: 'claude', model });
  expect(usage).toEqual({ input: 100, cacheRead: 1000, cacheWrite: 0, output: 10, dollars });
});
