import { median } from 'simple-statistics';
import { rankCandidates } from '../../dist/index.js';
import { ms, report } from './rig.js';

export default function benchRanking() {
  for (const lines of [500, 5000, 50_000]) {
    const candidates = Array.from({ length: 10 }, (_, unit) => ({
      patch: patchOf(unit, lines),
      outputs: Array.from({ length: 50 }, (_, probe) => `${unit % (probe + 1)}\n`.repeat(500)),
    }));
    const time = median(Array.from({ length: 5 }, () => processorTime(() => rankCandidates(candidates))));
    report(`rankCandidates, ten patches of ${lines} lines, 50 probes`, `${ms(time)} of CPU`);
  }
}

function processorTime(action) {
  const start = process.cpuUsage();
  action();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Files of 100 lines. Every line brings new names, and every fifth is the unit's own. */
function patchOf(unit, lines) {
  return Array.from({ length: lines }, (_, line) => {
    const path = `src/${line / 100}.js`;
    const header = `diff --git a/${path} b/${path}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,100 @@\n`;
    const name = line % 5 === 0 ? `unit${unit}step${line}` : `step${line}`;
    return `${line % 100 === 0 ? header : ''}+  const ${name} = combine(input[${line}], 'text'); // Why.\n`;
  }).join('');
}
