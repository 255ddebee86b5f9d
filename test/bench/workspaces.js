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

const MODES = { 'no sandbox': ['--no-sandbox'], sandbox: [] };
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
  const onFewFiles = new Map();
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
    for (const [mode, flags] of Object.entries(MODES)) {
      const [first, later] = await timeRounds(createCheckout(files), 4, flags);
      const setting = `${files} files, ${mode}`;
      if (files === 100) onFewFiles.set(mode, later);
      report(`Ten candidates on ${setting}, first round`, ms(first), ratio(first, baseline, 'Sandcastle'));
      report(`Ten candidates on ${setting}, later rounds`, ms(later), ratio(later, baseline, 'Sandcastle'));
    }
  }
  const large = createCheckout(100_000);
  for (const [mode, flags] of Object.entries(MODES)) {
    const [first, later] = await timeRounds(large, 2, flags);
    const figures = [`first ${ms(first)}`, `later ${ms(later)}`, ratio(later, onFewFiles.get(mode), '100 files')];
    report(`Ten candidates on 100000 files, ${mode}`, ...figures);
  }

  const setups = {
    installs: 'mkdir node_modules; pwd >node_modules/shim',
    'puts its path in a binary': `mkdir node_modules; printf '\\0%s' "$PWD" >node_modules/addon`,
    builds: 'mkdir build; git ls-files | xargs cat >build/file',
  };
  for (const [kind, setup] of Object.entries(setups)) {
    for (const [mode, flags] of Object.entries(MODES)) {
      const campaign = startPlan(
        planOf(3, 1, { setup }),
        createCheckout(10),
        { STAND_IN_WORK: WRITE_ONE_WAY },
        { flags },
      );
      await succeed(campaign);
      const runs = shell(campaign.state, 'ls -d workspaces/jobs/*/* | wc -l').trim();
      report(`Runs of a setup that ${kind}, ${mode}`, `${runs} for ${campaign.eventsOf('unit.started').length} units`);
    }
  }
}
