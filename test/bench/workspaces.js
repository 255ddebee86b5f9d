import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import {
  createCheckout,
  ms,
  newFolder,
  planOf,
  ratio,
  report,
  root,
  shell,
  startPlan,
  succeed,
  WRITE_ONE_WAY,
} from './rig.js';

const rival = join(root, 'test/bench/rival');

/** From each generation round's start until its tenth candidate is frozen. The one scoring run falls inside it. */
async function timeRounds(repo, phases, flags) {
  const campaign = startPlan(planOf(phases, 1), repo, { STAND_IN_WORK: WRITE_ONE_WAY }, { flags });
  await succeed(campaign);
  const rounds = campaign.eventsOf('round.started').filter(({ kind }) => kind === 'generate');
  const [first, ...later] = rounds.map(
    ({ round, time }) => campaign.eventsOf('unit.returned').findLast((event) => event.round === round).time - time,
  );
  shell(repo, `git branch -D campaign/bench && rm -rf '${campaign.state}'`);
  return [first, median(later)];
}

export default async function benchWorkspaces() {
  shell(rival, 'npm ci --ignore-scripts', { ...process.env });
  for (const files of [100, 10_000]) {
    const repo = createCheckout(files);
    // Sandcastle writes the global Git configuration, so it gets a home of its own.
    const theirs = [1, 2, 3].map((round) =>
      JSON.parse(shell(rival, `node ten-candidates.js '${repo}' ${round} | tail -n 1`, { HOME: newFolder() })),
    );
    const baseline = median(theirs.map((round) => round.ms));
    report(
      `Sandcastle, ten candidates on ${files} files`,
      ms(baseline),
      `${theirs.map(({ arrived }) => arrived).join(', ')} of 10 arrived`,
    );
    for (const flags of [['--no-sandbox'], []]) {
      const [first, later] = await timeRounds(createCheckout(files), 4, flags);
      const setting = `${files} files, ${flags.length > 0 ? 'no sandbox' : 'sandbox'}`;
      report(`Ten candidates on ${setting}, first round`, ms(first), ratio(first, baseline, 'Sandcastle'));
      report(`Ten candidates on ${setting}, later rounds`, ms(later), ratio(later, baseline, 'Sandcastle'));
    }
  }
  const [first, later] = await timeRounds(createCheckout(100_000), 2, ['--no-sandbox']);
  report('Ten candidates on 100000 files, no sandbox', `first ${ms(first)}`, `later ${ms(later)}`);

  const setups = {
    installs: 'mkdir node_modules; pwd >node_modules/shim',
    'installs a binary that holds its path': `mkdir node_modules; printf '\\0%s' "$PWD" >node_modules/addon`,
    builds: 'mkdir build; git ls-files | xargs cat >build/file',
  };
  for (const [kind, work] of Object.entries(setups)) {
    const log = join(newFolder(), 'setups');
    const plan = planOf(3, 1, { setup: `echo ran >>'${log}'; ${work}` });
    const campaign = startPlan(plan, createCheckout(10), { STAND_IN_WORK: WRITE_ONE_WAY }, { flags: ['--no-sandbox'] });
    await succeed(campaign);
    report(
      `Runs of a setup that ${kind}`,
      `${readFileSync(log, 'utf8').split('\n').length - 1} for ${campaign.eventsOf('unit.started').length} units`,
    );
  }
}
