import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const bin = join(root, 'dist/cli/campaign.js');
export const standIn = join(root, 'test/support/stand-in.sh');

const home = mkdtempSync(join(tmpdir(), 'campaign-bench-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(home, 'work-'));

/** No key of this machine reaches a benchmark, and every model is the stand-in. */
export const environment = (more = {}) => ({
  PATH: process.env.PATH,
  HOME: home,
  CLAUDEX: standIn,
  CLAUDE: standIn,
  ...more,
});

export const shell = (cwd, command, env) =>
  execFileSync('sh', ['-c', command], { cwd, env: environment(env), encoding: 'utf8', stdio: 'pipe' });

export const report = (work, ...figures) => console.log(`${work.padEnd(64)}${figures.join('   ')}`);
export const ms = (value) => `${value.toFixed(0)} ms`;
export const ratio = (value, baseline, name) => `${(value / baseline).toFixed(2)} x ${name} (${ms(baseline)})`;

/** Median times of actions that take turns, so that a change of load hits all alike. */
export async function race(actions, runs = 11, prepare = () => {}) {
  const times = actions.map(() => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, action] of actions.entries()) {
      prepare();
      const start = performance.now();
      await action();
      times[index].push(performance.now() - start);
    }
  }
  return times.map((samples) => median(samples));
}

export const node = (...args) => execFileSync(process.execPath, args, { env: environment(), stdio: 'ignore' });

/** A repository of so many files of 2 kB, a hundred to a folder. */
export function createCheckout(files) {
  const repo = newFolder();
  for (let file = 0; file < files; file++) {
    const folder = join(repo, String(Math.floor(file / 100)));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.js`), `export const value = ${file};\n`.repeat(80));
  }
  writeFileSync(join(repo, '.gitignore'), 'node_modules\nbuild\n');
  shell(
    repo,
    'git init && git config user.name Bench && git config user.email bench@example.com && git config gc.auto 0 && git add -A && git commit -qm Start',
  );
  return repo;
}

/** Phase N is met by a file pN.txt. */
export const planOf = (phases, lineages, rest = {}) => ({
  name: 'bench',
  mission: 'Write some files.',
  gate: 'true',
  phases: Array.from({ length: phases }, (_, phase) => ({
    id: `p${phase}`,
    objective: `Write p${phase}.txt.`,
    owns: [`p${phase}.txt`],
    fitness: `test -s p${phase}.txt`,
    lineages: Array.from({ length: lineages }, (_, lineage) => ({ id: `l${lineage}`, brief: 'Any way.' })),
  })),
  ...rest,
});

export const WRITE_ONE_WAY = 'case $ask in generate) echo done >$CAMPAIGN_PHASE.txt ;; esac';
export const WRITE_TWO_WAYS = 'case $ask in generate) echo $((1$CAMPAIGN_UNIT % 2)) >$CAMPAIGN_PHASE.txt ;; esac';

/** Starts the command with --json, and gathers its events. */
export function startCommand(args, env, { cwd, onEvent = () => {} } = {}) {
  const child = spawn(process.execPath, [bin, ...args, '--json'], {
    cwd,
    env: environment(env),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const events = [];
  let rest = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    const lines = (rest + text).split('\n');
    rest = lines.pop();
    for (const line of lines) onEvent(events[events.push(JSON.parse(line)) - 1]);
  });
  const ended = new Promise((resolve) => child.on('close', (code) => resolve({ code, at: Date.now() })));
  return { child, events, ended, eventsOf: (type) => events.filter((event) => event.type === type) };
}

export function startPlan(plan, repo, env, { flags = [], grants = ['commit'], onEvent } = {}) {
  const folder = newFolder();
  const state = join(folder, 'state');
  writeFileSync(join(folder, 'plan.json'), JSON.stringify({ ...plan, sandbox: { env: ['STAND_IN_*'] } }));
  const args = [
    'run',
    '--plan',
    join(folder, 'plan.json'),
    '--repo',
    repo,
    '--state',
    state,
    ...grants.flatMap((grant) => ['--allow', grant]),
    ...flags,
  ];
  return { state, ...startCommand(args, env, { onEvent }) };
}

/** A figure from a run that failed would mean nothing. */
export async function succeed(command) {
  const ending = await command.ended;
  if (ending.code !== 0)
    throw new Error(`The command exited with ${ending.code}: ${JSON.stringify(command.events.at(-1))}`);
  return ending;
}

export async function until(condition) {
  while (!condition()) await setTimeout(5);
}

export const peakMegabytes = (pid) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
