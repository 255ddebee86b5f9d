import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createProgramAgents } from '../../../adapters/agents/program-agents.ts';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { until } from '../../support/campaigns.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const { signal } = new AbortController();
const HOUR = 3_600_000;
const print = (...events) => events.map((event) => `echo '${JSON.stringify(event)}'`).join('\n');
const result = (more) => ({ type: 'result', subtype: 'success', is_error: false, result: 'Done.', ...more });
const ERROR = result({ is_error: true, result: 'Broke.' });
const CODEX = [{ type: 'item.completed', item: { type: 'agent_message', text: 'Done.' } }, { type: 'turn.completed' }];
const LINGER = 'sleep 600 & echo $! >child; mv child pid; wait';
const AWAIT_GO = 'touch ready; until [ -e go ]; do sleep 0.02; done';

function prepare(script, { units = 'claudex', timeoutMs = 170_000, ...lingering } = {}) {
  const root = scratchFolder();
  const program = join(root, 'agent');
  writeFiles(root, { prompt: 'Work.', agent: `#!/bin/sh\n${script}\n` });
  chmodSync(program, 0o755);
  const env = { PATH: '/usr/bin:/bin', HOME: root, CLAUDE: program, CLAUDEX: program, CODEX: program };
  const create = () =>
    createProgramAgents({
      jobs: createProcessJobs({ env }),
      units,
      env,
      lingering: { answerMs: 20, errorMs: HOUR, ...lingering },
    });
  const folder = join(root, 'call');
  const call = { folder, role: 'unit', model: 'sol', cwd: root, env: {}, promptPath: join(root, 'prompt'), timeoutMs };
  onTestFinished(() => create().end(folder));
  return {
    call,
    create,
    run: async (more) => (await create().start({ ...call, ...more })).wait(signal),
    untilFile: (name) => until(() => existsSync(join(root, name))),
    go: () => writeFileSync(join(root, 'go'), ''),
    writtenAt: () => Math.ceil(statSync(join(folder, 'stdout')).mtimeMs),
    childState: () => {
      const stat = `/proc/${readFileSync(join(root, 'pid'), 'utf8').trim()}/stat`;
      return existsSync(stat) ? readFileSync(stat, 'utf8').split(') ')[1][0] : 'Z';
    },
  };
}

test.each([
  ['a unit', 'unit', 'claudex', print(result())],
  ['a judge', 'judge', 'claudex', print(result(), { type: 'system', subtype: 'hook_response' })],
  ['codex', 'unit', 'codex', print(...CODEX)],
  ['a program that ends no line', 'unit', 'claudex', `printf '%s' '${JSON.stringify(result())}'`],
])('%s that lingers after its result has answered, and its processes are ended', async (_, role, units, prints) => {
  const { run, create, call, childState } = prepare(`sleep 600 & echo $! >pid\n${prints}\nwait`, { units });

  const answer = await run({ role });

  expect(answer).toMatchObject({ status: 'answered', text: 'Done.' });
  expect(childState()).toBe('Z');
  expect(await (await create().adopt({ ...call, role })).wait(signal)).toEqual(answer);
});

test("a child's chatter does not put off the end, nor move the time of the answer for the next coordinator", async () => {
  const { run, create, call } = prepare(`${print(result())}\nwhile echo tick; do sleep 0.01; done`, { answerMs: 100 });
  const answer = await run();
  expect(answer.status).toBe('answered');
  expect((await (await create().adopt(call)).wait(signal)).finishedAt).toBe(answer.finishedAt);
});

test.each([
  ['is still there', () => {}],
  ['was ended', ({ create, call }) => create().end(call.folder)],
])('an answer that nobody watched counts from when it was printed, if its process %s', async (_, meanwhile) => {
  const prepared = prepare(`${print(result())}\n${LINGER}`, { answerMs: 0 });
  const { create, call, untilFile, writtenAt, childState } = prepared;
  const { startedAt } = await create().start(call);
  await untilFile('pid');
  await until(() => statSync(join(call.folder, 'stdout')).size > 0 && writtenAt() + 20 < Date.now());
  await meanwhile(prepared);

  const adopted = await create().adopt(call);

  expect(adopted.hasFinished).toBe(true);
  expect(await adopted.wait(signal)).toMatchObject({
    status: 'answered',
    finishedAt: Math.max(writtenAt(), startedAt),
  });
  expect(childState()).toBe('Z');
});

test.each([
  ['an error', [ERROR]],
  ['an answer and a new turn', [result({ result: 'First.' }), { type: 'system', subtype: 'init' }]],
])('a wrapper that goes on after %s is left to finish', async (_, events) => {
  const lines = events.map((event) => `'${JSON.stringify(event)}'`).join(' ');
  const script = `printf '%s\\n' ${lines} >first; cat first\n${AWAIT_GO}\nsleep 0.1\n${print(result())}`;
  const { run, untilFile, go } = prepare(script);
  const answer = run();
  await untilFile('ready');
  go();
  expect(await answer).toMatchObject({ status: 'answered', text: 'Done.' });
});

test('a program that only lingers after an error is ended too, with that error', async () => {
  const { run } = prepare(`${print(ERROR)}\n${LINGER}`, { errorMs: 20 });
  expect(await run()).toMatchObject({ status: 'failed', message: 'Broke.' });
});

test('a result that is printed because the call is being ended is no answer', async () => {
  const script = `bye() {\nsleep 0.1\n${print(result())}\nexit\n}\ntrap bye TERM\n${LINGER}`;
  const { create, call, untilFile } = prepare(script);
  await create().start(call);
  await untilFile('pid');
  await create().end(call.folder);
  expect(await create().adopt(call)).toBeUndefined();
});
