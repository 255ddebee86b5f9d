import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as api from '../../dist/index.js';
import { bin, createCheckout, environment, ms, newFolder, node, race, report, shell, standIn } from './rig.js';

const SIZES = {
  '10 files, a patch of 10 lines, a log of 10 steps': { files: 10, lines: 10, steps: 10 },
  '10,000 files, a patch of 20,000 lines, a log of 20,000 steps': { files: 10_000, lines: 20_000, steps: 20_000 },
};
const TEST = 'sh check.sh';
const STEP = JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text: 'word '.repeat(80) }] } });

/** Each round adds to the file, so that a revision has something to commit. */
function agentFor({ lines, steps }) {
  const work = `case $ask in generate)
    seq ${lines} >>0/out.txt
    [ $CAMPAIGN_UNIT != 01 ] || yes '${STEP}' | head -n ${steps} ;;
  esac`;
  const path = join(newFolder(), 'agent');
  const carried = `#!/bin/sh\nSTAND_IN_WORK='${work.replaceAll("'", `'\\''`)}'\n`;
  writeFileSync(path, carried + readFileSync(standIn, 'utf8'), { mode: 0o755 });
  return path;
}

function throughCommand(repo, state, env) {
  function run(args, expected = 0) {
    const options = { cwd: repo, env, encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe'] };
    const { status, stderr } = spawnSync(process.execPath, [bin, ...args, '--state', state], options);
    if (status !== expected) throw new Error(`campaign ${args[0]} exited with ${status}: ${stderr}`);
  }
  return {
    fix: () => run(['fix', TEST], 3),
    diff: () => run(['diff']),
    logs: () => run(['logs']),
    'logs of one unit': () => run(['logs', 'generate/01']),
    note: () => run(['note', 'Keep it short.']),
    report: () => run(['report']),
    resume: () => run(['resume', '--allow', 'commit']),
    revise: () => run(['revise', 'Count again.']),
    rebase: () => run(['rebase']),
  };
}

function throughApi(repo, state, env) {
  async function ending({ result }, expected = 'complete') {
    const { status, message } = await result;
    if (status !== expected) throw new Error(`It ended as ${status}: ${message}`);
  }
  return {
    fix: () => ending(api.startFix({ command: TEST, repo, state, env }), 'pending-checkpoint'),
    diff: () => api.readDiff({ state }),
    logs: () => api.listAgents({ state }),
    async 'logs of one unit'() {
      for await (const _ of api.readLogs({ state, unit: 'generate/01' }));
    },
    note: () => api.noteCampaign('Keep it short.', { state }),
    report: () => api.createReport({ state }),
    resume: () => ending(api.startCampaign({ state, allow: ['commit'], env })),
    revise: () => ending(api.startRevision({ state, text: 'Count again.', env })),
    rebase: () => ending(api.startRebase({ state, env })),
  };
}

const CAMPAIGNS = ['fix', 'resume', 'revise', 'rebase'];

async function timeAll(size, through) {
  const [repo, agent] = [createCheckout(size.files), agentFor(size)];
  shell(repo, "echo 'test -s 0/out.txt' >check.sh; git add -A; git commit -qm Check");
  const actions = through(repo, join(newFolder(), 'state'), environment({ CLAUDE: agent, CLAUDEX: agent }));
  const times = {};
  for (const [name, action] of Object.entries(actions)) {
    if (name === 'rebase') shell(repo, 'touch newer; git add -A; git commit -qm Newer');
    [times[name]] = await race([action], CAMPAIGNS.includes(name) ? 1 : 5);
  }
  return times;
}

export default async function benchCommands() {
  report('node -e 0', ms((await race([() => node('-e', '0')]))[0]));
  for (const [words, size] of Object.entries(SIZES)) {
    const [command, direct] = [await timeAll(size, throughCommand), await timeAll(size, throughApi)];
    report(words);
    for (const name in command) report(`  ${name}`, `command ${ms(command[name])}`, `API ${ms(direct[name])}`);
  }
}
