import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ARITHMETIC } from '../support/arithmetic.js';
import { processesUnder } from '../support/processes.js';
import { createRepository, git } from '../support/scratch.js';

const HANG_MS = 180_000;
const MOST_STARTS = 2000;

/**
 * Starts one campaign again and again until it is complete, and says what it left.
 * `nextFate` says how each start is to die: `{ afterSave }`, `{ afterMs, wholeGroup }`, or not at all.
 */
export async function driveCampaign(programs, root, scenario, nextFate) {
  const [state, log] = [join(root, 'state'), join(root, 'log')];
  const repo = createRepository({ ...ARITHMETIC, ...scenario.files }, join(root, 'repo'));
  mkdirSync(log);
  const plan = { ...scenario.plan, sandbox: { writable: [log], readable: [programs.standIn], env: ['STAND_IN_*'] } };
  const options = { repo, state, plan, allow: ['commit', 'tag'], sandbox: scenario.sandbox };
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    CLAUDEX: programs.standIn,
    CLAUDE: programs.standIn,
    STAND_IN_WORK: scenario.work,
    STAND_IN_LOG: join(log, 'calls'),
  };
  let kills = 0;
  while (await startOnce(programs, options, env, nextFate())) assert(++kills < MOST_STARTS, 'It makes no progress.');
  assert.deepEqual(processesUnder(state), [], 'Processes were left.');
  return { kills, outcome: outcomeOf(repo, state, env.STAND_IN_LOG) };
}

/** Resolves with whether the coordinator was killed. */
function startOnce(programs, options, env, { afterSave, afterMs, wholeGroup } = {}) {
  const argument = JSON.stringify({ ...options, diesAfterSave: afterSave });
  const child = spawn(process.execPath, [programs.coordinator, argument], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const kill = () => process.kill(wholeGroup ? -child.pid : child.pid, 'SIGKILL');
  return new Promise((resolve, reject) => {
    const timers = [
      setTimeout(() => {
        reject(new Error('It hangs.'));
        kill();
      }, HANG_MS),
    ];
    child.stdout.once('data', () => afterMs === undefined || timers.push(setTimeout(kill, afterMs)));
    child.once('exit', (code, signal) => {
      timers.forEach(clearTimeout);
      child.stdout.destroy();
      if (code === 0 || signal === 'SIGKILL') resolve(code !== 0);
      else reject(new Error(`The coordinator ended with ${signal ?? code}.`));
    });
  });
}

function outcomeOf(repo, state, logPath) {
  const linesOf = (text) => text.trim().split('\n');
  const events = linesOf(readFileSync(join(state, 'events.jsonl'), 'utf8')).map((line) => JSON.parse(line));
  const slots = join(state, 'workspaces/slots');
  return {
    commits: linesOf(git(repo, 'log', '--all', '--topo-order', '--format=%T %s %D')),
    branchMoves: linesOf(git(repo, 'reflog', 'campaign/sums')).length,
    // Less the process id, which ends each line.
    calls: linesOf(readFileSync(logPath, 'utf8'))
      .map((line) => line.replace(/ \d+$/, ''))
      .sort(),
    events: ['round.started', 'unit.scored', 'decision.made', 'finding.settled', 'checkpoint.created'].map(
      (type) => `${type} ${events.filter((event) => event.type === type).length}`,
    ),
    leases: readdirSync(slots).filter((slot) => readdirSync(join(slots, slot)).includes('lease.json')),
  };
}
