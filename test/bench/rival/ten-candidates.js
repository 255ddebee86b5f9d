// Has Sandcastle make ten candidates at once in the repository given, and prints how long it took and how many arrived.
import { run } from '@ai-hero/sandcastle';
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox';

const [cwd, round] = process.argv.slice(2);
const agent = {
  name: 'instant',
  env: {},
  captureSessions: false,
  buildPrintCommand: () => ({ command: 'echo done >p0.txt && git add p0.txt && git commit -qm Candidate' }),
  parseStreamLine: () => [],
};

const start = performance.now();
const results = await Promise.allSettled(
  Array.from({ length: 10 }, (_, unit) =>
    run({
      cwd,
      agent,
      sandbox: noSandbox(),
      prompt: 'Do it.',
      branchStrategy: { type: 'branch', branch: `round-${round}-${unit}` },
    }),
  ),
);
const arrived = results.filter(({ value }) => value?.commits.length === 1).length;
console.log(JSON.stringify({ ms: performance.now() - start, arrived }));
