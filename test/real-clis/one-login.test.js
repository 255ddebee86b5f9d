import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { createRepository, git, scratchFolder } from '../support/scratch.js';
import { prepareAgent } from './support/call-agent.js';
import { isolatedEnvironment } from './support/environment.js';
import { installPackage } from './support/installed-package.js';
import { inTurns, startModelServer } from './support/model-server.js';
import { onlyProgram } from './support/recipes.js';
import { COMPLETE, converse, isCoding, startCampaign, TIMEOUT } from './support/run-campaign.js';

const OTHERS = { claude: /^(CLAUDEX?$|CODEX|OPENAI|PATH)/, codex: /^(CLAUDE|CODEX|ANTHROPIC|PATH)/ };

const PROJECT = {
  'package.json': JSON.stringify({ name: 'sums', type: 'module', scripts: { test: 'node --test' } }),
  'src/double.js': 'export const double = (n) => n;\n',
  'test/double.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { double } from '../src/double.js';

test('doubles', () => assert.equal(double(2), 4));
`,
};

describe('from an installed package', () => {
  let command;
  beforeAll(() => {
    let remove;
    command = installPackage(scratchFolder((given) => (remove = given)));
    return remove;
  });

  test.each(['claude', 'codex'])('%s alone fixes a failing test', TIMEOUT, async (program) => {
    const root = scratchFolder();
    const repo = createRepository(PROJECT, join(root, 'repo'));
    // It works only where the checkout is hidden.
    const fix = { run: `[ -e '${repo}/src' ] || sed -i 's/=> n;/=> n * 2;/' src/double.js` };
    const server = await startModelServer((request) => converse(request, isCoding(request) ? [fix] : []));
    const own = Object.entries(isolatedEnvironment(server.url)).filter(([name]) => !OTHERS[program].test(name));
    const variables = Object.fromEntries(own);
    const env = onlyProgram(program, variables, variables.HOME);

    const args = ['fix', 'npm test', '--models', program];
    const run = startCampaign({ repo, state: join(root, 'state') }, args, env, command);

    expect(await run.ended).toMatchObject(COMPLETE);
    expect(run.eventsOf('unit.returned')).toHaveLength(22);
    expect(new Set(server.requests.map((request) => request.program))).toEqual(new Set([program]));
    expect(run.eventsOf('campaign.noted').filter(({ message }) => message.startsWith('No usable'))).toEqual([]);
    git(root, 'clone', '-q', '--branch', 'campaign/fix-npm-test', repo, 'clone');
    const passes = (cwd) => spawnSync('npm', ['test'], { cwd, env }).status === 0;
    expect([passes(repo), passes(join(root, 'clone'))]).toEqual([false, true]);
  });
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
