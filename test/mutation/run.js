// npm run mutate [-- [--concurrency N] [FOLDER or FILE]...]
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { mutate } from './stryker.js';
import { complaintsAbout } from './survivors.js';

const LEAST_KILLED_PERCENT = 95;

/** The path proofs that judge each folder, in `test/machines`. */
const PROOFS = {
  'machines/arbiter': ['arbiter/proof'],
  'machines/succession': ['succession/proof', 'succession/arm-proof'],
  'machines/supervisor': ['supervisor/proof'],
  'machines/proving': ['supervisor/proof', 'commander/proof'],
};

const { values, positionals } = parseArgs({ options: { concurrency: { type: 'string' } }, allowPositionals: true });
const concurrency = Number(values.concurrency ?? availableParallelism());
const targets = (positionals.length > 0 ? positionals : Object.keys(PROOFS)).map((path) => {
  const folder = Object.keys(PROOFS).find((it) => `${path}/`.startsWith(`${it}/`));
  if (!folder) throw new Error(`${path} is in none of ${Object.keys(PROOFS).join(', ')}.`);
  const proofs = PROOFS[folder].map((name) => `test/machines/${name}.test.js`);
  return { path, files: path.includes('.ts') ? path : `${path.replace(/\/$/, '')}/**/*.ts`, proofs };
});

const all = [];
for (const { path, files, proofs } of targets) {
  const mutants = await mutate([files], proofs, concurrency);
  summarize(path, mutants);
  all.push(...mutants);
}
const percent = summarize(`In ${Math.round(process.uptime())} s`, all);
const complaints = complaintsAbout(all);
if (complaints.length > 0) complaints.push('Kill each survivor, or explain it in test/mutation/survivors.txt.');
if (!(percent >= LEAST_KILLED_PERCENT)) complaints.push(`The proofs must kill at least ${LEAST_KILLED_PERCENT}%.`);
for (const complaint of complaints) console.error(complaint);
process.exitCode = complaints.length > 0 ? 1 : 0;

/** A time-out is no kill: the proofs turn an endless loop into a failure themselves. */
function summarize(name, mutants) {
  const [killed, timedOut, survived] = ['Killed', 'Timeout', 'Survived'].map(
    (wanted) => mutants.filter(({ status }) => status === wanted).length,
  );
  const percent = (100 * killed) / mutants.length;
  const counts = `${killed} killed (${percent.toFixed(1)}%), ${timedOut} timed out, ${survived} survived`;
  console.log(`${name}: ${mutants.length} mutants, ${counts}`);
  return percent;
}
