// Starts the given job, and then dies in the given way.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';

const [fate, job] = [process.argv[2], JSON.parse(process.argv[3])];
const die = () => process.kill(0, 'SIGKILL');
const [, when, call] = /^(before|after) (\w+)$/.exec(fate) ?? [];
if (call) {
  const original = fs[call];
  fs[call] = (...args) => die(when === 'after' && original(...args));
  syncBuiltinESMExports();
}

const jobs = createProcessJobs();
const running = await jobs.start(job);
if (fate === 'killed') die();
if (call) await jobs.end(job.folder);
await running.wait(fate === 'detached' ? AbortSignal.timeout(1) : new AbortController().signal).catch(() => {});
