import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { smallestAnswer } from '../../../adapters/agents/smallest-answer.ts';
import { planOf } from '../../support/arithmetic.js';
import { until } from '../../support/campaigns.js';
import { campaignBin } from '../../support/scratch.js';
import { isolatedEnvironment } from './environment.js';
import { startModelServer } from './model-server.js';

export const TIMEOUT = { timeout: 900_000 };
// It solves the task only where the checkout is hidden, so a win shows that the unit was confined.
export const solve = ({ repo }) => ({ run: `[ -e '${repo}/src' ] || echo 'echo $(($1 * 2))' >src/double.sh` });

export const asksFor = (request, key) => key in (request.schema?.properties ?? {});
export const isCoding = (request) => asksFor(request, 'outcome');

/** Gives these replies in turn, and then the answer. */
export function converse(request, replies = [], answer = request.schema && smallestAnswer(request.schema)) {
  return replies[request.turn] ?? (answer && request.turn === replies.length ? { answer } : { say: 'OK' });
}

/** `campaign run`, in the sandbox, with the installed programs as every model. */
export async function startRun(arena, args, script, settings = {}) {
  const server = await startModelServer(script);
  return { server, ...startCampaign(arena, ['run', ...args], { ...isolatedEnvironment(server.url), ...settings }) };
}

export function startCampaign(arena, args, env, command = campaignBin) {
  const flags = ['--state', arena.state, '--allow', 'commit,tag', '--json'];
  const child = spawn(process.execPath, [command, ...args, ...flags], {
    cwd: arena.repo,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const events = [];
  createInterface(child.stdout).on('line', (line) => events.push(JSON.parse(line)));
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[code], stderr]) => ({
    code,
    stderr,
    last: events.at(-1),
  }));
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  const eventsOf = (type) => events.filter((event) => event.type === type);
  /** The first event of a type, or the ending if there is none. */
  async function first(type) {
    await until(() => eventsOf(type).length > 0 || child.exitCode !== null);
    return eventsOf(type)[0] ?? ended;
  }
  return { ended, eventsOf, first };
}

export function planArguments({ root }) {
  writeFileSync(join(root, 'plan.json'), JSON.stringify(planOf()));
  return ['--plan', join(root, 'plan.json')];
}

export const COMPLETE = { code: 0, stderr: '', last: { status: 'complete' } };
