import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createProgramAgents } from '../../../adapters/agents/program-agents.ts';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { createRepository, scratchFolder } from '../../support/scratch.js';
import { isolatedEnvironment } from './environment.js';
import { startModelServer } from './model-server.js';

/** One workspace, and a way to call an installed program in it through the adapter, inside the sandbox. */
export async function prepareAgent(units, script, files = { 'a.txt': 'old\n' }) {
  const root = scratchFolder();
  const server = await startModelServer(script);
  const env = isolatedEnvironment(server.url);
  const jobs = createProcessJobs({ env });
  onTestFinished(() => jobs.endAll(root));
  const agents = createProgramAgents({ jobs, units, env });
  const cwd = createRepository(files, join(root, "the unit's wörkspace"));
  const notices = join(root, 'notices "here"');
  mkdirSync(notices);
  const warningPath = join(notices, 'warning.txt');

  async function call({ prompt = 'Do the work.', ...overrides } = {}) {
    const promptPath = join(root, 'prompt.txt');
    writeFileSync(promptPath, prompt);
    const running = await agents.start({
      folder: join(root, 'call'),
      role: 'unit',
      model: 'gpt-5.6-sol',
      effort: 'high',
      promptPath,
      cwd,
      env: { CAMPAIGN_UNIT: '01', CAMPAIGN_WARNING_PATH: warningPath },
      timeoutMs: 170_000,
      confinement: { writable: [cwd], readable: [notices], hidden: [root] },
      ...overrides,
    });
    return running.wait(new AbortController().signal);
  }
  return { call, server, root, cwd, warningPath, home: env.HOME };
}
