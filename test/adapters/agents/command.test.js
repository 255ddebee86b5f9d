import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withoutSeatKeys } from '../../../adapters/agents/command/keyless-jobs.ts';
import { createProgramAgents } from '../../../adapters/agents/program-agents.ts';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { sandboxProblem } from '../../../adapters/sandbox/availability.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const { signal } = new AbortController();
const inSandbox = test.skipIf(await sandboxProblem(process.env));
const schema = { type: 'object', properties: { verdict: { enum: ['ready'] } } };

function prepare(script, variables = {}) {
  const root = scratchFolder();
  const [home, cwd, path] = ['home', 'state/work', 'home/agents/agent.sh'].map((name) => join(root, name));
  writeFiles(root, { 'home/agents/agent.sh': `#!/bin/sh\n${script}\n`, 'state/work/a.txt': 'old', prompt: 'Work.' });
  chmodSync(path, 0o755);
  const env = { PATH: process.env.PATH, HOME: home, ...variables };
  const jobs = createProcessJobs({ env });
  onTestFinished(() => jobs.endAll(root));
  const create = () => createProgramAgents({ jobs: createProcessJobs({ env }), units: 'claudex', env });
  const program = { command: [path] };
  const call = { folder: join(root, 'state/call'), role: 'unit', model: 'm', cwd, env: {}, program };
  Object.assign(call, { promptPath: join(root, 'prompt'), timeoutMs: 170_000 });
  const run = async (more) => (await create().start({ ...call, ...more })).wait(signal);
  const confinement = { writable: [cwd], readable: [], hidden: [join(root, 'state')], purpose: 'unit' };
  return { home, cwd, path, env, jobs, create, call, run, confinement };
}

test('a script gets the schema in its prompt, and another coordinator reads its answer', async () => {
  const { create, call, cwd } = prepare(
    `cat >prompt; until [ -e go ]; do sleep 0.01; done; echo 'So {"verdict":"ready"}'`,
  );
  await create().start({ ...call, schema });
  const adopted = await create().adopt({ folder: call.folder, role: 'unit', program: call.program });
  writeFiles(cwd, { go: '' });
  expect(await adopted.wait(signal)).toMatchObject({ status: 'answered', structured: { verdict: 'ready' } });
  const prompt = readFileSync(join(cwd, 'prompt'), 'utf8');
  expect([prompt.startsWith('Work.'), prompt.includes(JSON.stringify(schema))]).toEqual([true, true]);
});

test.each([
  [{ effort: 'high' }, '-m|a "b"|--think|high|--quiet|--level=high|'],
  [{ role: 'judge' }, '-m|a "b"|--quiet|--read-only|'],
])('placeholders are filled for %j', async (seat, words) => {
  const { run, path } = prepare(`printf '%s|' "$@"; echo " $WHO"; cat "$FOLDER/sub/a.json"`);
  const program = {
    command: [path, '-m', '{model}', '--think', '{effort}', '--quiet', '--level={effort}'],
    judgeArgs: ['--read-only'],
    env: { WHO: '{model}', FOLDER: '{files}' },
    files: { 'sub/a.json': { id: '{model}' } },
  };
  expect((await run({ model: 'a "b"', program, ...seat })).text).toBe(`${words} a "b"\n{"id":"a \\"b\\""}`);
});

test('a command that is not there is named', async () => {
  const failure = { code: 'BACKEND_FAILED', message: expect.stringContaining('"no-such-agent"') };
  await expect(prepare('').run({ program: { command: ['no-such-agent'] } })).rejects.toMatchObject(failure);
});

inSandbox('a script has its interpreter, the variables that it reads and their address, and no others', async () => {
  const server = createServer(({ url }, response) => response.end(url)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const variables = { MY_URL: `http://127.0.0.1:${server.address().port}`, MY_KEY: 'made-up', OTHER_KEY: 'other' };
  const { run, home, confinement } = prepare('', variables);
  writeFiles(home, {
    'tools/env/bin/.keep': '',
    'mine/agent.mjs': `const reply = await fetch(process.env.MY_URL + '/' + process.env['MY_KEY']);
console.log(await reply.text(), Object.values(process.env).includes('other'));`,
  });
  symlinkSync(process.execPath, join(home, 'tools/env/bin/node'));
  const program = { command: [join(home, 'tools/env/bin/node'), join(home, 'mine/agent.mjs')] };
  expect(await run({ program, confinement })).toMatchObject({ text: '/made-up false\n' });
});

inSandbox("a judge reads its folder and cannot write there, though it can in its program's own", async () => {
  const { run, cwd, path, confinement } = prepare(
    'cat a.txt "$1/x"; touch "$1/y" && echo kept; touch b.txt .git; rm a.txt; :',
  );
  const program = { command: [path, '{files}'], files: { x: '-' } };
  const result = await run({ role: 'judge', program, confinement: { ...confinement, purpose: 'judge' } });
  expect(result.text).toBe('old-kept\n');
  expect(['a.txt', 'b.txt', '.git'].filter((name) => existsSync(join(cwd, name)))).toEqual(['a.txt']);
});

test("a command's keys reach no test, even with no sandbox", async () => {
  const variables = { MY_KEY: '1', AGENT_API_KEY: '2', LISTED: '3', JAVA_HOME: '4', MODE: '5', OTHER_KEY: '6' };
  const { jobs, env, call, cwd } = prepare('echo $MY_KEY $MODE', variables);
  const models = { lead: { program: { ...call.program, passEnv: ['LISTED', 'JAVA_HOME'] } } };
  const argv = ['sh', '-c', `echo ${Object.keys(variables).map((name) => `$${name}`)}`];
  const job = await withoutSeatKeys(jobs, models, env).start({ ...call, argv, cwd, credentials: false });
  expect(readFileSync((await job.wait(signal)).stdoutPath, 'utf8')).toBe(',,,4,5,6\n');
});
