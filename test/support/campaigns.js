import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { createScriptedAgents, startCampaign, startFix } from '../../index.ts';
import { ARITHMETIC, planOf, SOLVE, solution } from './arithmetic.js';
import { campaignBin, createRepository, git, projectRoot, scratchFolder } from './scratch.js';

export const standIn = join(projectRoot, 'test/support/stand-in.sh');

/** A repository and a state folder side by side. */
export function createArena(files = {}) {
  const root = scratchFolder();
  const repo = createRepository({ ...ARITHMETIC, ...files }, join(root, 'repo'));
  return {
    root,
    repo,
    state: join(root, 'state'),
    show: (path, ref = 'campaign/sums') => git(repo, 'show', `${ref}:${path}`),
  };
}

/** Solves every code round in the same way, and otherwise carries on. */
export const solving = ({ round, phase }) =>
  round === 'generate' || round === 'repair' ? { files: solution(phase) } : undefined;

/** Starts a campaign in this process with scripted models. `turns` collects every call but probes. */
export function startScripted({ repo, state }, script = solving, options = {}) {
  const start = options.command === undefined ? startCampaign : startFix;
  const turns = [];
  const agents = createScriptedAgents((turn) => {
    if (turn.round ?? turn.question) turns.push(turn);
    return script(turn);
  }, options.ports?.clock);
  const run = start({
    repo,
    state,
    allow: ['commit', 'tag'],
    sandbox: false,
    ...options,
    ports: { agents, ...options.ports },
  });
  return { run, turns };
}

export async function runScripted(arena, script, options) {
  const { run, turns } = startScripted(arena, script, options);
  const events = [];
  for await (const event of run.events) events.push(event);
  return { ...(await run.result), events, turns, eventsOf: (type) => events.filter((event) => event.type === type) };
}

/** Starts the built command, in a process group of its own, with the shell stand-in as every model. */
export function startCommand({ root, repo }, args, env = {}, input) {
  const child = spawn(process.execPath, [campaignBin, ...args], {
    cwd: repo,
    detached: true,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    env: {
      ...process.env,
      XDG_STATE_HOME: join(root, 'state-home'),
      CLAUDEX: standIn,
      CLAUDE: standIn,
      STAND_IN_WORK: SOLVE,
      STAND_IN_LOG: join(root, 'calls.log'),
      ...env,
    },
  });
  child.stdin?.on('error', () => {}).end(input);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  const ended = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...output })));
  return { child, output, ended };
}

export const runCommand = (arena, args, env, input) => startCommand(arena, args, env, input).ended;

/** The arguments of `campaign run` for a plan, with no sandbox and no grant. */
export function runArguments({ root, state }, plan = planOf()) {
  writeFileSync(join(root, 'plan.json'), JSON.stringify(plan));
  return ['run', '--plan', join(root, 'plan.json'), '--state', state, '--no-sandbox'];
}

/** What the shell stand-in logged. */
export function loggedCalls({ root }, when = 'start') {
  const path = join(root, 'calls.log');
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  return lines
    .map((line) => line.split(' '))
    .filter(([event]) => event === when)
    .map(([, ask, phase, lineage, generation, unit, model, effort, pid]) => ({
      ask,
      phase,
      lineage,
      generation,
      unit,
      model,
      effort,
      pid: Number(pid),
    }));
}

export async function until(condition) {
  while (!(await condition())) await setTimeout(10);
}

/** Real time plus whatever `advance` has added. */
export function createTestClock() {
  const alarms = new Set();
  let offset = 0;
  const now = () => Date.now() + offset;
  const arm = (alarm) => {
    clearTimeout(alarm.timer);
    alarm.timer = globalThis.setTimeout(
      () => (now() < alarm.time ? arm(alarm) : alarms.delete(alarm) && alarm.wake()),
      Math.min(Math.max(alarm.time - now(), 0), 2 ** 30),
    );
  };
  return {
    now,
    at(time, wake) {
      const alarm = { time, wake };
      alarms.add(alarm);
      arm(alarm);
      return () => alarms.delete(alarm) && clearTimeout(alarm.timer);
    },
    advance(ms) {
      offset += ms;
      for (const alarm of alarms) arm(alarm);
    },
  };
}
