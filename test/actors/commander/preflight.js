import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createScriptedAgents, startCampaign } from '../../../index.ts';
import { createRepository, git, scratchFolder, writeFiles } from '../../support/scratch.js';

const phaseOf = (phase, index) => ({
  id: `step-${index}`,
  objective: 'Make the failing check pass.',
  owns: ['src'],
  lineages: [{ id: 'plain', brief: 'The plain way.' }],
  ...phase,
});

/** The refusal that a plan meets, or `accepted`. `loose` files are in the checkout and not committed. */
export async function preflight(files, fitness, { loose = {}, links = {}, plan, earlier = [], more, ...phase } = {}) {
  const root = scratchFolder();
  const repo = createRepository({ ...files, ...more }, join(root, 'repo'));
  for (const [path, target] of Object.entries(links)) {
    symlinkSync(target, join(repo, path));
    git(repo, 'add', path);
    git(repo, 'commit', '-qm', 'Add a link');
  }
  writeFiles(repo, loose);
  const phases = [...earlier, { fitness, ...phase }].map(phaseOf);
  const run = startCampaign({
    repo,
    state: join(root, 'state'),
    sandbox: false,
    plan: { name: 'job', mission: 'Mend it.', gate: 'true', phases, ...plan },
    ports: { agents: createScriptedAgents(() => undefined) },
  });
  for await (const { type } of run.events) if (type === 'campaign.planned') run.stop();
  return run.result.then(
    () => 'accepted',
    (error) => (error.isRefusal ? error.message : Promise.reject(error)),
  );
}
