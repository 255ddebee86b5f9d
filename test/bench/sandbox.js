import { join } from 'node:path';
import { createProcessJobs } from '../../dist/index.js';
import { environment, ms, newFolder, race, report } from './rig.js';

const KINDS = {
  unconfined: undefined,
  'a test run': {},
  'a test run with a listed service': { network: ['localhost:5432'] },
  'a unit': { purpose: 'unit', login: 'claudex', backend: ['localhost:8317'] },
  'a probe': { purpose: 'probe', login: 'claudex' },
};

export default async function timeConfinedJobs() {
  const [state, cwd] = [newFolder(), newFolder()];
  const jobs = createProcessJobs({ env: environment() });
  let count = 0;
  async function run(kind) {
    const confinement = kind && { writable: [cwd], readable: [], hidden: [state], ...kind };
    const folder = join(state, String(count++));
    const job = await jobs.start({ folder, argv: ['true'], cwd, credentials: false, timeoutMs: 60_000, confinement });
    const { exitCode } = await job.wait(new AbortController().signal);
    if (exitCode !== 0) throw new Error(`The job in ${folder} exited with ${exitCode}.`);
  }
  const times = await race(
    Object.values(KINDS).map((kind) => () => run(kind)),
    21,
  );
  for (const [index, name] of Object.keys(KINDS).entries())
    report(`A job that does nothing, ${name}`, ms(times[index]));
}
