import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mean, median } from 'simple-statistics';
import { startCampaign } from '../../dist/index.js';
import {
  bin,
  createCheckout,
  environment,
  ms,
  newFolder,
  node,
  peakMegabytes,
  planOf,
  race,
  report,
  shell,
  startPlan,
  succeed,
  WRITE_TWO_WAYS,
} from './rig.js';

const PHASES = 50;
const env = { STAND_IN_WORK: WRITE_TWO_WAYS };

async function timeSmallCampaign() {
  let repo;
  const [command, api] = await race(
    [
      () => succeed(startPlan(planOf(1, 1), repo, env)),
      () =>
        startCampaign({ plan: planOf(1, 1), repo, state: newFolder(), allow: ['commit'], env: environment(env) })
          .result,
    ],
    5,
    () => {
      repo = createCheckout(10);
    },
  );
  report('One phase of one lineage, 32 unit calls', `command ${ms(command)}`, `API ${ms(api)}`);
}

export default async function benchScale() {
  await timeSmallCampaign();
  const snapshots = Array.from({ length: PHASES }, () => []);
  let [phase, megabytes, workspaces] = [-1, 0, 0];
  const campaign = startPlan(planOf(PHASES, 4), createCheckout(10), env, {
    onEvent({ type }) {
      if (type === 'phase.started') phase++;
      if (type === 'round.armed') snapshots[phase].push(statSync(join(campaign.state, 'snapshot.json')).size);
      if (type === 'campaign.finalizing') workspaces = readdirSync(join(campaign.state, 'workspaces/slots')).length;
      if (type === 'campaign.finalizing') megabytes = peakMegabytes(campaign.child.pid);
    },
  });
  await succeed(campaign);

  // Every squad's gate grows by one command with each phase, so the time in which any round was open is what is compared.
  const roundTimes = Array.from({ length: PHASES }, () => 0);
  let [open, since, current] = [0, 0, -1];
  for (const { type, time } of campaign.events) {
    if (type === 'phase.started') current++;
    if (type === 'round.started' && open++ === 0) since = time;
    if (type === 'round.ended' && --open === 0) roundTimes[current] += time - since;
  }
  const starts = [...campaign.eventsOf('phase.started'), ...campaign.eventsOf('campaign.finalizing')].map(
    ({ time }) => time,
  );
  const compare = (values, unit) => {
    const [early, late] = [median(values.slice(1, 11)), median(values.slice(-10))];
    return `phases 2-11: ${early.toFixed(0)} ${unit}, 41-50: ${late.toFixed(0)} ${unit} (${(late / early).toFixed(2)} x)`;
  };
  const size = (path) => Number.parseInt(shell(campaign.state, `du -sm ${path}`), 10);
  report(
    `${PHASES} phases of 4 lineages`,
    `${campaign.eventsOf('unit.started').length} unit calls in ${((starts.at(-1) - starts[0]) / 1000).toFixed(0)} s`,
  );
  report('  time in rounds per phase', compare(roundTimes, 'ms'));
  report(
    '  whole time per phase, gates included',
    compare(
      starts.slice(1).map((time, index) => time - starts[index]),
      'ms',
    ),
  );
  report(
    '  snapshot size',
    compare(
      snapshots.map((sizes) => mean(sizes)),
      'B',
    ),
  );
  report('  coordinator, peak memory', `${megabytes.toFixed(0)} MB`);
  report('  disk', `${workspaces} workspaces before the end`, `${size('.')} MB after it`);

  const ask = (name) => () => node(bin, name, '--state', campaign.state);
  const [bare, ...times] = await race(
    [
      () => node('-e', '0'),
      ask('status'),
      ask('frontier'),
      ask('report'),
      () => node(bin, 'diagram', '--format', 'svg', '--out', newFolder()),
    ],
    5,
  );
  for (const [index, name] of ['status', 'frontier', 'report', 'diagram'].entries())
    report(`  campaign ${name}, beyond node -e 0`, ms(times[index] - bare));
}
