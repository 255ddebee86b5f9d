import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';
import { startCampaign } from '../../../index.ts';
import { defineCommand, runCommand } from '../command.ts';
import { followCampaign } from '../follow.ts';

// From the built command, in dist/cli/commands.
const DEMO = fileURLToPath(new URL('../../../reference/demo', import.meta.url));

const INTRODUCTION = `This is a whole campaign on a scratch repository. The actors, Git, the processes and the tests are real.
Only the models are scripted, and the five-minute clock is cut to four seconds.
Watch for a wrong candidate, a unit that edits the tests, a cull, two that disagree, and a finding that is repaired.

`;

export function main(args: string[]): Promise<number> {
  const command = defineCommand('demo', 'campaign demo').option('--json', 'print JSON Lines events');
  return runCommand(command, args, () => {
    const { json = false } = command.opts<{ json?: boolean }>();
    const scratch = mkdtempSync(join(tmpdir(), 'campaign-demo-'));
    const model = join(DEMO, 'scripted-model.mjs');
    const shortClock = { CAMPAIGN_TEST_MODE: '1', TEST_SOL_PASS_WARNING: '3', TEST_SOL_PASS_GRACE: '1' };
    // The scripted model gets no key, whatever the user's shell has.
    const env = { PATH: process.env.PATH, HOME: scratch, CLAUDEX: model, CLAUDE: model, ...shortClock };
    const repo = createScratchRepository(join(scratch, 'repo'), env);
    if (!json) process.stdout.write(INTRODUCTION);
    const run = startCampaign({
      plan: join(DEMO, 'plan.yaml'),
      repo,
      state: join(scratch, 'state'),
      allow: ['commit', 'tag'],
      sandbox: false,
      env,
    });
    return followCampaign(run, { json });
  });
}

function createScratchRepository(repo: string, env: NodeJS.ProcessEnv): string {
  cpSync(join(DEMO, 'repo'), repo, { recursive: true });
  const steps = [
    ['init', '--quiet', '--initial-branch=main'],
    ['config', 'user.name', 'Demo'],
    ['config', 'user.email', 'demo@example.com'],
    ['config', 'commit.gpgSign', 'false'],
    ['add', '--all'],
    ['commit', '--quiet', '--message=Add the tests'],
  ];
  for (const step of steps) execaSync('git', step, { cwd: repo, env, extendEnv: false, timeout: 30_000 });
  return repo;
}
