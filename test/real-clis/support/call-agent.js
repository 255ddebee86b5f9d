import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createProgramAgents } from '../../../adapters/agents/program-agents.ts';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { createRepository, scratchFolder } from '../../support/scratch.js';
import { isolatedEnvironment } from './environment.js';
import { startModelServer } from './model-server.js';

/**
 * One workspace, and a way to call an installed program in it through the adapter, inside the sandbox.
 * `adapt(env, server)` returns the coordinator's environment.
 */
export async function prepareAgent(units, script, files = { 'a.txt': 'old\n' }, adapt = (env) => env) {
  const root = scratchFolder();
  const server = await startModelServer(script);
  const env = adapt(isolatedEnvironment(server.url), server);
  const jobs = createProcessJobs({ env });
  onTestFinished(() => jobs.endAll(root));
  const agents = createProgramAgents({ jobs, units, env });
  const cwd = createRepository(files, join(root, "the unit's wörkspace"));
  const notices = join(root, 'notices "here"');
  mkdirSync(notices);
  const warningPath = join(notices, 'warning.txt');

  let calls = 0;

  function start({ prompt = 'Do the work.', backend = [], ...overrides } = {}) {
    const folder = join(root, `call-${calls++}`);
    const promptPath = `${folder}.txt`;
    const purpose = overrides.probe ? 'probe' : (overrides.role ?? 'unit');
    writeFileSync(promptPath, prompt);
    return agents.start({
      folder,
      role: 'unit',
      model: 'gpt-5.6-sol',
      effort: 'high',
      promptPath,
      cwd,
      env: { CAMPAIGN_UNIT: '01', CAMPAIGN_WARNING_PATH: warningPath },
      timeoutMs: 170_000,
      confinement: { writable: [cwd], readable: [notices], hidden: [root], purpose, backend },
      ...overrides,
    });
  }
  const call = async (overrides) => (await start(overrides)).wait(new AbortController().signal);
  return { call, start, endAll: () => jobs.endAll(root), env, server, root, cwd, warningPath, home: env.HOME };
}
