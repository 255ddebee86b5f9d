// Usage: npm run soak -- [--kills 1000] [--seed 1] [--skip-saves] [--only WORD]
import assert from 'node:assert/strict';
import { copyFileSync, cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import fc from 'fast-check';
import { createProcessJobs } from '../../dist/index.js';
import { projectRoot } from '../support/scratch.js';
import { driveCampaign } from './campaign.js';
import { SCENARIOS } from './scenarios.js';

const LONGEST_LIFE_MS = 600;

const { values } = parseArgs({
  options: {
    kills: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    'skip-saves': { type: 'boolean' },
    only: { type: 'string', default: '' },
  },
});
const scenarios = SCENARIOS.filter(({ name }) => name.includes(values.only));
assert(scenarios.length > 0, `--only takes a word of one of: ${SCENARIOS.map(({ name }) => name).join('; ')}.`);
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'campaign-soak-')));
const say = (line) => process.stdout.write(`${Math.round(performance.now() / 1000)} s: ${line}\n`);
const programs = await copyPrograms();
const undisturbed = new Map();
let campaigns = 0;

try {
  if (!values['skip-saves']) await compare(scenarios[0], 'after every save', () => ({ afterSave: true }));
  const fates = randomFates(Number(values.kills), Number(values.seed));
  let sent = 0;
  for (let turn = 0; sent < fates.length; turn++) {
    let next = sent;
    sent += await compare(scenarios[turn % scenarios.length], 'at random', () => fates[next++]);
  }
  say(`Passed, with ${sent} random kills from seed ${values.seed}.`);
  rmSync(folder, { recursive: true });
} catch (error) {
  await createProcessJobs().endAll(folder);
  say(`Failed. The campaign is kept in ${join(folder, String(campaigns))}.`);
  throw error;
}

/** Runs a scenario with kills, and requires all that an undisturbed run gives. Returns how many kills it took. */
async function compare(scenario, manner, nextFate) {
  const drive = (fate) => driveCampaign(programs, join(folder, String(++campaigns)), scenario, fate);
  if (!undisturbed.has(scenario)) undisturbed.set(scenario, (await drive(() => undefined)).outcome);
  const { kills, outcome } = await drive(nextFate);
  assert.deepEqual(outcome, undisturbed.get(scenario));
  assert.deepEqual(outcome.leases, []);
  rmSync(join(folder, String(campaigns)), { recursive: true });
  const calls = outcome.calls.filter((line) => line.startsWith('start')).length;
  say(`${scenario.name}: ${kills} kills ${manner}; ${calls} calls, ${outcome.events.join(', ')}`);
  return kills;
}

function randomFates(numRuns, seed) {
  const fate = fc.record({ afterMs: fc.nat(LONGEST_LIFE_MS), wholeGroup: fc.boolean() });
  return fc.sample(fc.noBias(fate), { numRuns, seed });
}

/** A private copy, which a rebuild cannot change in mid-run. As one bundle it also starts faster. */
async function copyPrograms() {
  const [coordinator, standIn] = [join(folder, 'coordinator.mjs'), join(folder, 'stand-in.sh')];
  copyFileSync(join(projectRoot, 'test/support/stand-in.sh'), standIn);
  cpSync(join(projectRoot, 'dist/sandbox'), join(folder, 'dist/sandbox'), { recursive: true });
  symlinkSync(join(projectRoot, 'node_modules'), join(folder, 'node_modules'));
  await build({
    entryPoints: [join(projectRoot, 'test/soak/coordinator.js')],
    outfile: coordinator,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['@viz-js/viz'],
    banner: {
      js: "import { createRequire as requireOf } from 'node:module'; const require = requireOf(import.meta.url);",
    },
  });
  return { coordinator, standIn };
}
