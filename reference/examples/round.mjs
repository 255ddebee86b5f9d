// Runs one fleet on a single file. The longest answer has the highest metric, and wins.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createScriptedAgents, startRound } from 'coding-campaign';

const work = mkdtempSync(join(tmpdir(), 'round-example-'));
const { champion } = await startRound({
  prompt: 'Write a cheer.',
  fitness: 'echo "FITNESS pass=1/1 metric=$(($(wc -c < "$1")))"',
  work,
  extension: 'txt',
  ports: { agents: createScriptedAgents(({ unit }) => ({ text: `Hurra${'h'.repeat(Number(unit))}` })) },
}).result;

console.log(`unit ${champion.unit}: ${readFileSync(champion.path, 'utf8')}`);
rmSync(work, { recursive: true });
