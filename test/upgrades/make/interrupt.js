import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const HELD_UNITS = ['03', '09', '10'];
const QUIET_MS = 1000;
const PATIENCE_MS = 120_000;

/** Starts a run, holds back the jobs that `at` names, and ends the run once all else that can finish has. */
export async function interrupt(api, root, { at, end = 'stop' }, start) {
  const units = at.round && (at.units ?? HELD_UNITS);
  const real = api.createProcessJobs();
  const waiting = ['sh', '-c', 'until [ -e "$0" ]; do sleep 0.05; done; exec "$@"', join(root, 'go')];
  const held = [];
  const jobs = {
    ...real,
    start(job) {
      if (!isHeld(job, { ...at, units })) return real.start(job);
      held.push(job.folder);
      return real.start({ ...job, argv: [...waiting, ...job.argv] });
    },
  };
  const run = start(jobs);
  const events = [];
  const reading = (async () => {
    for await (const event of run.events) events.push(event);
  })();

  const isRestScored = () => {
    const { round, kind } = events.findLast(({ type }) => type === 'round.started');
    const scored = events.filter((event) => event.type === 'unit.scored' && event.round === round);
    return scored.length + units.length === (kind === 'advise' ? 2 : 10);
  };
  const isQuiet = () => Date.now() - events.at(-1).time > QUIET_MS;
  await Promise.race([
    until(() => held.length >= (units?.length ?? 1) && (units ? isRestScored() : isQuiet())),
    run.result.then(({ status }) => Promise.reject(new Error(`It ended (${status}) before ${JSON.stringify(at)}.`))),
  ]);

  if (end === 'kill') {
    writeFileSync(1, JSON.stringify(held));
    process.kill(process.pid, 'SIGKILL');
  }
  const ending = run[end]();
  if (end === 'detach') await ending;
  if (end !== 'stop') await letFinish(root, held);
  await Promise.all([ending, reading]);
}

/** Lets the held jobs run, and waits until they have written everything. */
export async function letFinish(root, folders) {
  writeFileSync(join(root, 'go'), '');
  await until(() => folders.every((folder) => readFileSync(join(folder, 'job.claim'), 'utf8').includes('flushed')));
}

function isHeld({ folder, env = {} }, { round, units, phase = env.CAMPAIGN_PHASE, question, check }) {
  if (check) return new RegExp(check).test(folder);
  if (question) return env.CAMPAIGN_QUESTION === question;
  return env.CAMPAIGN_ROUND === round && env.CAMPAIGN_PHASE === phase && units.includes(env.CAMPAIGN_UNIT);
}

async function until(condition) {
  for (const began = Date.now(); !condition(); await setTimeout(20)) {
    if (Date.now() - began > PATIENCE_MS) throw new Error(`This never held: ${condition}`);
  }
}
