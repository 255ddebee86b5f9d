import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { createProgramAgents } from '../../../adapters/agents/program-agents.ts';
import { MOST_PROMPT_BYTES } from '../../../adapters/agents/programs.ts';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const standIn = fileURLToPath(new URL('stand-in.sh', import.meta.url));
const { signal } = new AbortController();

function prepare({ units = 'claudex', files = {}, variables = {} } = {}) {
  const root = scratchFolder();
  writeFiles(root, { out: 'Done.', err: '', code: '0', prompt: 'Work.', ...files });
  const env = { PATH: '/usr/bin:/bin', HOME: root };
  for (const name of ['claude', 'claudex', 'codex']) {
    env[name.toUpperCase()] = join(root, name);
    symlinkSync(standIn, join(root, name));
  }
  Object.assign(env, variables);
  const create = () => createProgramAgents({ jobs: createProcessJobs({ env }), units, env });
  const call = { folder: join(root, 'call'), role: 'unit', model: 'sol', effort: 'high', cwd: root, env: {} };
  Object.assign(call, { promptPath: join(root, 'prompt'), timeoutMs: 170_000 });
  onTestFinished(() => create().end(call.folder));
  const run = async (more) => (await create().start({ ...call, ...more })).wait(signal);
  const seen = (name) => readFileSync(join(root, name), 'utf8');
  const argv = () => seen('argv').split('\n');
  return { root, create, call, run, seen, argv, flag: (name) => argv()[argv().indexOf(name) + 1] };
}

test('a unit gets its model, effort, tools, variables and schema', async () => {
  const { run, flag, seen, argv, root } = prepare();
  const result = await run({ env: { CAMPAIGN_UNIT: '07' }, schema: { $schema: 'draft', type: 'object' } });
  expect(result).toMatchObject({ status: 'answered', text: 'Done.' });
  expect(argv()[0]).toBe(join(root, 'claudex'));
  const values = ['--model', '--effort', '--tools', '--json-schema'].map(flag);
  expect(values).toEqual(['sol', 'high', 'Bash,Read,Edit,Write,Glob,Grep', '{"type":"object"}']);
  expect(seen('environment')).toContain('CAMPAIGN_UNIT=07');
});

test('a judge goes through claude with tools that only read, whichever program the units use', async () => {
  const { run, flag, argv, root } = prepare({ units: 'codex' });
  await run({ role: 'judge' });
  expect([argv()[0], flag('--tools')]).toEqual([join(root, 'claude'), 'Read,Grep,Glob']);
});

test.each([
  ['a path', '/usr/bin $(touch x) @a.txt\r\n', ''],
  ['a megabyte', `-${'é'.repeat(2 ** 19)}`, ''],
  ['a word that claude would run', '/cost of it', ' '],
])('a prompt that starts with %s arrives whole', async (_, prompt, added) => {
  const { run, seen } = prepare({ files: { prompt } });
  await run();
  expect(seen('stdin') === added + prompt).toBe(true);
});

test('a prompt over the limit is refused', async () => {
  const { run } = prepare({ units: 'codex', files: { prompt: 'x'.repeat(MOST_PROMPT_BYTES.codex + 1) } });
  await expect(run()).rejects.toMatchObject({ code: 'BAD_INPUT', message: expect.stringContaining('1048576') });
});

test("a relative program is found from the coordinator's folder", async () => {
  const { run, argv } = prepare({ variables: { CLAUDEX: relative(process.cwd(), standIn) } });
  await run();
  expect(argv()[0]).toBe(standIn);
});

test('claudex is looked for in ~/.local/bin, unless another program was named', async () => {
  const [unnamed, misnamed] = ['', '/missing'].map((CLAUDEX) => prepare({ variables: { CLAUDEX, PATH: '/missing' } }));
  for (const { root } of [unnamed, misnamed]) {
    mkdirSync(join(root, '.local/bin'), { recursive: true });
    symlinkSync(standIn, join(root, '.local/bin/claudex'));
  }
  await unnamed.run({ env: { PATH: '/usr/bin:/bin' } });
  expect(unnamed.argv()[0]).toBe(join(unnamed.root, '.local/bin/claudex'));
  await expect(misnamed.run()).rejects.toMatchObject({
    code: 'BACKEND_FAILED',
    message: expect.stringContaining('CLAUDEX'),
  });
});

test('another coordinator adopts a call and reads the same result', async () => {
  const { run, create, call } = prepare({ files: { out: '{"a":1}' } });
  expect(await create().adopt(call)).toBeUndefined();
  const result = await run();
  expect(result.structured).toEqual({ a: 1 });
  expect(await (await create().adopt(call)).wait(signal)).toEqual(result);
});

test('a call that hangs times out', async () => {
  expect(await prepare({ files: { hang: '' } }).run({ timeoutMs: 50 })).toMatchObject({ status: 'timeout' });
});

test('a call that was ended has not answered', async () => {
  const { create, call } = prepare({ files: { hang: '' } });
  const agents = create();
  const [running] = await Promise.all([agents.start(call), agents.end(call.folder)]);
  expect(await running.wait(signal)).toMatchObject({ status: 'failed' });
});
