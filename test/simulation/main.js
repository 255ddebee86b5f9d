import { parseArgs } from 'node:util';
import { simulate } from './campaign.js';
import { isViolation } from './oracle.js';
import { storyOf } from './story.js';
import { summaryOf } from './summary.js';

const { values } = parseArgs({
  options: {
    campaigns: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string' },
  },
});

const campaigns = values.only === undefined ? await runMany(numberOf('seed'), numberOf('campaigns')) : await runOne();
process.exitCode = Number(campaigns.some(({ verdict }) => isViolation(verdict)));

async function runMany(firstSeed, count) {
  const began = performance.now();
  const results = [];
  let end = firstSeed + count;
  // An interrupted run still prints what it has.
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.on(signal, () => {
      end = 0;
    });
  for (let seed = firstSeed; seed < end; seed++) {
    const { ending, verdict, faults, calls, budget } = await simulate(seed);
    results.push({ seed, ending, verdict, faults, calls, budget });
  }
  console.log(summaryOf(results));
  const each = (ms) => Math.round(ms / results.length);
  const [wall, processor] = [each(performance.now() - began), each(process.cpuUsage().user / 1000)];
  console.log(`${wall} ms a campaign, ${processor} ms of processor time. --only SEED tells the story of one.`);
  return results;
}

async function runOne() {
  const campaign = await simulate(numberOf('only'));
  console.log(storyOf(campaign));
  return [campaign];
}

function numberOf(option) {
  if (/^[1-9]\d*$/.test(values[option])) return Number(values[option]);
  console.error(`--${option} must be a whole number above 0, not "${values[option]}".`);
  process.exit(2);
}
