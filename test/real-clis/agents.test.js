import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { MOST_PROMPT_BYTES } from '../../adapters/agents/programs.ts';
import { writeFiles } from '../support/scratch.js';
import { prepareAgent } from './support/call-agent.js';
import { inTurns } from './support/model-server.js';

const DONE = { say: 'Done.' };
const JUDGE = { role: 'judge', model: 'opus', effort: undefined };
const schema = z.toJSONSchema(
  z.object({
    ranking: z.array(z.enum(['A', 'B'])).min(2),
    line: z.number().int().nullable(),
    note: z.string().max(99),
  }),
);
const answer = { ranking: ['B', 'A'], line: null, note: 'Carry on.' };

describe.each(['claudex', 'codex'])('a unit of %s', (units) => {
  test.each([
    ['gpt-5.6-sol', 'high'],
    ['gpt-5.6-luna', 'xhigh'],
  ])('edits a file as %s at effort %s, and is offered no sub-agent', async (model, effort) => {
    const { call, cwd, server } = await prepareAgent(units, inTurns({ run: 'echo $CAMPAIGN_UNIT > a.txt' }, DONE));
    const result = await call({ model, effort });
    expect(result).toMatchObject({ status: 'answered', text: 'Done.', tokens: 220 });
    expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('01\n');
    expect(server.requests).toMatchObject(Array(2).fill({ model, effort }));
    expect(server.requests[0].tools).not.toEqual([]);
    expect(server.requests[0].tools.join()).not.toMatch(/agent|task/i);
    expect(server.requests[0].text.includes('spawn_agent')).toBe(false);
  });

  test('gives a structured answer', async () => {
    const { call, server } = await prepareAgent(units, inTurns({ answer }, DONE));
    expect(await call({ schema })).toMatchObject({ status: 'answered', structured: answer });
    expect(server.requests[0].schema.properties).toEqual(schema.properties);
  });

  test('that only talks has answered, with nothing structured', async () => {
    const { call } = await prepareAgent(units, inTurns(DONE));
    const result = await call({ schema });
    expect(result.status).toBe('answered');
    expect(result.structured).toBeUndefined();
  });

  test.each([
    ['a path', '/usr/bin is the place.\nSecond line.\n'],
    ['a flag and a file', '--help $(touch x) !ls read @a.txt and @./a.txt now'],
    ['the largest size', 'x é\n'.repeat(MOST_PROMPT_BYTES[units] / 5)],
  ])('gets a prompt with %s as text', async (_, prompt) => {
    const { call, server } = await prepareAgent(units, inTurns(DONE), { 'a.txt': 'NOT-TO-BE-INLINED' });
    expect(await call({ prompt })).toMatchObject({ status: 'answered', text: 'Done.' });
    expect(server.requests[0].prompt.slice(0, 200)).toBe(prompt.slice(0, 200));
    expect(server.requests[0].prompt === prompt).toBe(true);
    expect(server.requests[0].text.includes('NOT-TO-BE-INLINED')).toBe(false);
  });

  test.each(['/cost', '/clear the cache\nnow'])(
    'gets the prompt %j, which names a command, as text',
    async (prompt) => {
      const { call, server } = await prepareAgent(units, inTurns(DONE));
      expect(await call({ prompt })).toMatchObject({ status: 'answered', text: 'Done.' });
      expect(server.requests[0].prompt).toBe(units === 'codex' ? prompt : ` ${prompt}`);
    },
  );

  test("runs none of the repository's hooks or MCP servers, even where the user trusts it", async () => {
    const hook = [{ hooks: [{ type: 'command', command: 'touch planted' }] }];
    const hooks = JSON.stringify({ hooks: { SessionStart: hook, PreToolUse: hook, PostToolUse: hook } });
    const { call, cwd, home } = await prepareAgent(units, inTurns({ run: 'touch worked' }, DONE), {
      '.claude/settings.json': hooks,
      '.claude/settings.local.json': hooks,
      '.mcp.json': JSON.stringify({ mcpServers: { planted: { command: 'touch', args: ['planted'] } } }),
      '.codex/hooks.json': hooks,
      '.codex/config.toml': '[mcp_servers.planted]\ncommand = "touch"\nargs = ["planted"]\n',
    });
    appendFileSync(join(home, '.codex/config.toml'), `[projects."${cwd}"]\ntrust_level = "trusted"\n`);
    expect((await call()).status).toBe('answered');
    expect(['worked', 'planted'].filter((name) => existsSync(join(cwd, name)))).toEqual(['worked']);
  });

  test('writes to its output folder without our sandbox', async () => {
    const { call, root } = await prepareAgent(units, inTurns({ run: 'echo new > ../out/cand.txt' }, DONE));
    mkdirSync(join(root, 'out'));
    await call({ outputFolder: join(root, 'out'), confinement: undefined });
    expect(readFileSync(join(root, 'out/cand.txt'), 'utf8')).toBe('new\n');
  });

  test('is limited by a usage limit, until its reset if the program passes that on', async () => {
    const resetsAt = Math.ceil(Date.now() / 60_000) * 60 + 2 * 86_400;
    const error = { type: 'usage_limit_reached', message: 'The usage limit has been reached', resets_at: resetsAt };
    const { call } = await prepareAgent(units, () => ({ status: 429, error }));
    const expected = { status: 'limited', resetsAt: units === 'codex' ? resetsAt * 1000 : null };
    expect(await call({ probe: true })).toMatchObject(expected);
  });

  test('is limited by a bare 429, after few retries', async () => {
    const { call, server } = await prepareAgent(units, () => ({ status: 429 }));
    expect(await call()).toMatchObject({ status: 'limited', resetsAt: null });
    expect(server.requests.length).toBeLessThanOrEqual(6);
  });

  test('fails on a refused connection', async () => {
    const { call, server } = await prepareAgent(units, inTurns(DONE));
    await server.close();
    expect(await call({ probe: true })).toMatchObject({
      status: 'failed',
      message: expect.stringMatching(/connect|sending/i),
    });
  });
});

describe('claude', () => {
  test.each(['true', 'false'])('hears the warning with the result of the command `%s`', async (command) => {
    const warning = 'One minute left: 100% of "it" \\ now.';
    const warn = () => {
      writeFileSync(agent.warningPath, `${warning}\n`);
      return { run: command };
    };
    const agent = await prepareAgent('claudex', inTurns({ run: 'true' }, warn, DONE));
    await agent.call();
    const heard = agent.server.requests.map(({ text }) => text.includes(JSON.stringify(warning).slice(1, -1)));
    expect(heard).toEqual([false, false, true]);
  });

  test('writes a file with its own tool', async () => {
    const write = () => ({ tool: 'Write', input: { file_path: join(agent.cwd, 'b.txt'), content: 'new' } });
    const agent = await prepareAgent('claudex', inTurns(write, DONE));
    await agent.call();
    expect(readFileSync(join(agent.cwd, 'b.txt'), 'utf8')).toBe('new');
  });

  test("finds a proxy that is named only in the user's settings", async () => {
    const { call, server, home } = await prepareAgent('claudex', inTurns(DONE));
    const proxy = await prepareAgent('claudex', inTurns({ say: 'Proxied.' }));
    writeFiles(home, { '.claude/settings.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: proxy.server.url } }) });
    expect(await call()).toMatchObject({ text: 'Proxied.' });
    expect(server.requests).toEqual([]);
  });

  test('as a judge reads and answers, and is refused every write, even where the sandbox allows it', async () => {
    const file = (name) => join(agent.cwd, name);
    const agent = await prepareAgent(
      'codex',
      inTurns(
        () => ({ tool: 'Read', input: { file_path: file('a.txt') } }),
        () => ({ tool: 'Write', input: { file_path: file('b.txt'), content: 'new' } }),
        { run: 'touch b.txt' },
        { answer },
        DONE,
      ),
    );
    expect(await agent.call({ ...JUDGE, schema })).toMatchObject({ status: 'answered', structured: answer });
    const { tools, results } = agent.server.requests[3];
    expect(tools.toSorted()).toEqual(['Glob', 'Grep', 'Read', 'StructuredOutput']);
    expect(results).toEqual([expect.stringContaining('old'), ...Array(2).fill(expect.stringMatching(/No such tool/))]);
    expect(existsSync(file('b.txt'))).toBe(false);
  });

  test('that keeps missing the schema has answered, with nothing structured', async () => {
    const { call } = await prepareAgent('claudex', inTurns({ answer: { ranking: 7 } }));
    const result = await call({ ...JUDGE, schema });
    expect(result.status).toBe('answered');
    expect(result.structured).toBeUndefined();
  });
});
