import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { createProcessJobs, startCampaign } from '../../dist/index.js';
import {
  bin,
  createCheckout,
  environment,
  ms,
  node,
  planOf,
  race,
  report,
  startCommand,
  startPlan,
  until,
} from './rig.js';

const THINK = { STAND_IN_WORK: 'case $ask in generate) sleep 600 ;; esac' };
// Long enough to include the one collection in which V8 tidies its heap after the launches.
const WATCH_MS = 120_000;

/** Nanoseconds on a processor, of every thread of a process and of all its descendants. */
function processorTime(pid) {
  const tasks = readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}`);
  const children = tasks.flatMap((task) => readFileSync(`${task}/children`, 'utf8').split(' ').filter(Boolean));
  const own = tasks.map((task) => Number.parseInt(readFileSync(`${task}/schedstat`, 'utf8'), 10));
  return [...own, ...children.map(processorTime)].reduce((sum, time) => sum + time);
}

/** What a campaign with forty thinking units costs to watch, to ask about and to take over. */
export default async function benchLiveCampaign() {
  const first = startPlan(planOf(1, 4), createCheckout(10), THINK);
  const { state } = first;
  await until(() => first.eventsOf('unit.started').length === 40);
  await setTimeout(2000);
  const before = processorTime(first.child.pid);
  await setTimeout(WATCH_MS);
  report(
    'CPU while 40 units think, whole process tree',
    `${(((processorTime(first.child.pid) - before) / 1e6 / WATCH_MS) * 100).toFixed(3)}% of a core`,
  );

  const [bare, status, help, runHelp] = await race(
    [
      () => node('-e', '0'),
      () => node(bin, 'status', '--state', state),
      () => node(bin, '--help'),
      () => node(bin, 'run', '--help'),
    ],
    21,
  );
  for (const [name, time] of Object.entries({ status, '--help': help, 'run --help': runHelp }))
    report(`campaign ${name}, beyond node -e 0`, ms(time - bare), `(node: ${ms(bare)})`);

  first.child.kill('SIGKILL');
  await first.ended;
  const env = environment(THINK);
  const jobs = createProcessJobs({ env });
  let adopted = 0;
  const start = performance.now();
  const counting = {
    ...jobs,
    async adopt(folder) {
      const job = await jobs.adopt(folder);
      if (job) adopted++;
      return job;
    },
  };
  const resumed = startCampaign({ state, env, ports: { jobs: counting } });
  await until(() => adopted === 40);
  report('Resume, until 40 live units are adopted, API', ms(performance.now() - start));
  await resumed.detach();

  const spawnedAt = performance.now();
  const command = startCommand(['resume', '--state', state], THINK);
  // The restored effects start as soon as the save that delivers this event is done.
  await until(() => command.events.length > 0);
  report('Resume, until its first event, command', ms(performance.now() - spawnedAt));
  command.child.kill('SIGTERM');
  await command.ended;
}
