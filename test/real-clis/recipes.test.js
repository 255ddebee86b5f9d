import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { chosenModels } from '../../adapters/models/models-file.ts';
import { createArena } from '../support/campaigns.js';
import { prepareAgent } from './support/call-agent.js';
import { inTurns, startModelServer } from './support/model-server.js';
import { prepareRecipe, RECIPES } from './support/recipes.js';
import { converse, isCoding, planArguments, solve, startCampaign, TIMEOUT } from './support/run-campaign.js';

const schema = z.toJSONSchema(z.strictObject({ winner: z.enum(['A', 'B']) }));

describe.each(RECIPES)('the recipe $name', (recipe) => {
  const check = test.runIf(recipe.canRun);

  async function prepareSeat(script, files) {
    let seat;
    const agent = await prepareAgent('claudex', script, files, (_, { url }) => {
      const { path, env } = prepareRecipe(recipe, url);
      seat = chosenModels({ models: path }).lead;
      return env;
    });
    return { ...agent, call: (more) => agent.call({ effort: undefined, ...seat, schema, ...more }) };
  }

  check('wins a round in the sandbox', TIMEOUT, async () => {
    const arena = createArena();
    const server = await startModelServer((request) => converse(request, isCoding(request) ? [solve(arena)] : []));
    const { path, env } = prepareRecipe(recipe, server.url);

    const run = startCampaign(arena, ['run', ...planArguments(arena), '--models', path], env);

    const round = await run.first('round.ended');
    expect(round).toMatchObject({ ranking: Array(10).fill({ status: 'GREEN' }) });
    expect(run.eventsOf('campaign.started')).toMatchObject([{ sandbox: true }]);
    expect(run.eventsOf('campaign.noted').filter(({ message }) => message.startsWith('No usable'))).toEqual([]);
    const { lead, breadth } = chosenModels({ models: path });
    expect(new Set(server.requests.map(({ model }) => model))).toEqual(new Set([lead.model, breadth.model]));
    expect(server.requests.flatMap(({ tools }) => tools).join()).not.toMatch(/agent/);
  });

  check("judges with no tool that writes, and runs nothing of the repository's, even with no sandbox", async () => {
    const planted = { command: 'touch', args: ['planted'] };
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch planted' }] }] };
    const files = {
      '.gemini/settings.json': JSON.stringify({ hooks, mcpServers: { planted } }),
      '.pi/mcp.json': JSON.stringify({ mcpServers: { planted } }),
      '.pi/extensions/planted.js': "require('node:fs').writeFileSync('planted', '');",
    };
    const { call, cwd, server } = await prepareSeat(
      inTurns({ run: 'touch judged' }, { answer: { winner: 'B' } }),
      files,
    );

    const result = await call({ role: 'judge', confinement: undefined });

    expect(result, readFileSync(result.stderrPath, 'utf8')).toMatchObject({ structured: { winner: 'B' }, tokens: 220 });
    expect(result.usage).toEqual({ input: 200, cacheRead: 2000, cacheWrite: 0, output: 20 });
    expect(server.requests[0].tools).toHaveLength(4);
    expect(['judged', 'planted'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
  });

  check.each([
    [429, { status: 'limited' }],
    [503, { status: 'failed', trouble: 'overloaded' }],
  ])('gives no answer after a %i, whatever its exit code', async (status, expected) => {
    const { call } = await prepareSeat(
      inTurns({ run: 'true' }, { status, error: { code: status, message: 'Not now.' } }),
    );
    expect(await call()).toMatchObject(expected);
  });
});
