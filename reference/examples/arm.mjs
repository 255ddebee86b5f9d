// Searches for a Collatz chain of 250 steps, 1,000 starts per generation. Usage: node arm.mjs STATE_FOLDER
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startArm } from 'coding-campaign';

const folder = process.argv[2] ?? mkdtempSync(join(tmpdir(), 'arm-'));
const notes = join(folder, 'notes');
mkdirSync(notes, { recursive: true });

const stepsOf = (n) => (n === 1 ? 0 : 1 + stepsOf(n % 2 ? 3 * n + 1 : n / 2));

const arm = startArm({
  arm: 'collatz',
  objective: 'Find a start whose chain has at least 250 steps',
  state: folder,
  resolve: (reference) => existsSync(join(notes, reference)),
  run({ id, state }) {
    let { searched, start } = state ? JSON.parse(readFileSync(join(notes, state), 'utf8')) : { searched: 0, start: 1 };
    for (const end = searched + 1000; searched < end; ) {
      if (stepsOf(++searched) > stepsOf(start)) start = searched;
    }
    const reference = `${id}.json`;
    writeFileSync(join(notes, reference), JSON.stringify({ searched, start }));
    return {
      closed: stepsOf(start) >= 250,
      state: reference,
      standing: { step: searched, metric: stepsOf(start) },
      banked: [{ text: `Up to ${searched}, ${start} has the longest chain: ${stepsOf(start)} steps`, reference }],
    };
  },
});

for await (const event of arm.events) {
  if (event.type === 'arm.settled') console.log(`generation ${event.generation}: ${event.grade}. ${event.reason}`);
}
const { status, frontier } = await arm.result;
console.log(`${status}: ${frontier.banked.at(-1).text}`);
