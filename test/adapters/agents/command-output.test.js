import fc from 'fast-check';
import { expect, test } from 'vitest';
import { objectsIn } from '../../../adapters/agents/command/json-in-text.ts';
import { commandDialect } from '../../../adapters/agents/command.ts';
import { readCall } from '../../../adapters/agents/read-call.ts';
import { outputOf } from '../fitness/outputs.js';

const schema = { type: 'object', properties: { outcome: {}, summary: {}, probes: {} } };
const answer = { outcome: 'done', summary: 'A "}" and a rate limit.' };
const json = JSON.stringify(answer);
const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
const says = (text, more) => ({ type: 'turn', message: { role: 'assistant', content: [{ text }], ...more } });
const part = (content) => ({ type: 'message', role: 'assistant', content, delta: true });

const read = (given, keys = {}) =>
  readCall(outputOf(given).job, commandDialect({ command: ['agent'], ...keys }), 'agent', false, { schema });

test.each([
  ['alone', json],
  [
    'fenced, amid chatter',
    `Use {braces} and {"half\n\`\`\`json\n${JSON.stringify(answer, null, 2)}\n\`\`\`\n{"a":1} bye`,
  ],
  [
    'with a BOM, colours and CRLF',
    `\uFEFF\x1b[1m${JSON.stringify(answer, null, 2).replaceAll('\n', '\r\n')}\x1b[0m\r\n`,
  ],
  ['highlighted', json.replaceAll(/"\w+":/g, '\x1b[34;1m$&\x1b[0m')],
  ['after a draft', `{"outcome":"impossible","summary":""}\nOn second thought: ${json}`],
  ['after the prompt, with its schema', `${JSON.stringify(schema)}\n${json}\n${JSON.stringify(schema)}`],
  ['in an event', lines({ type: 'start' }, says(`So: ${json}`), { type: 'end' })],
  ['in parts', lines(part(json.slice(0, 9)), part(json.slice(9, 20)), part(json.slice(20)))],
  ['in one indented object', JSON.stringify({ response: json, stats: {} }, null, 2)],
  ['as a value in an event', lines({ type: 'final', payload: answer })],
  ['after an error that was retried', lines({ type: 'error', message: '429 Too Many Requests' }, says(json))],
])('the JSON is found %s', async (_, stdout) => {
  expect(await read({ stdout })).toMatchObject({ status: 'answered', structured: answer });
});

test.each([
  ['nothing', ''],
  ['prose on errors', 'Error handling for the rate limit is done.'],
  ['prose', 'Rate limit exceeded responses are now retried.'],
  ['prose with an error in it', 'It now answers with this whenever a client asks too often:\n{"error": "rate limit"}'],
  ['JSON that a tool read', lines({ type: 'tool_result', output: json, error: 'HTTP 429' }, says('Done.'))],
  ['JSON from the prompt', lines({ type: 'message', role: 'user', content: json }, says('Done.'))],
])('%s is an answer with nothing structured', async (_, stdout) => {
  const result = await read({ stdout });
  expect([result.status, result.structured]).toEqual(['answered', undefined]);
});

const LIMITED = { status: 'limited' };

test.each([
  [
    { stdout: lines(says('First I will look.'), says('', { errorMessage: '429: slow down' }), { type: 'end' }) },
    LIMITED,
  ],
  [{ stdout: lines({ type: 'error', error: { data: { message: 'No.', statusCode: 429 } } }) }, LIMITED],
  [
    { stdout: lines({ error: { message: 'No.' } }), stderr: '  status: 503\n}\n', exitCode: 247 },
    { trouble: 'overloaded' },
  ],
  [{ stdout: 'Thinking...\nlitellm.RateLimitError: too many requests\n' }, LIMITED],
  [{ stdout: 'HTTP Error 429: Too Many Requests' }, LIMITED],
  [{ stdout: 'HTTP 529 overloaded' }, { trouble: 'overloaded' }],
  [{ stdout: 'Thinking...\nError: 429 Too Many Requests\n' }, LIMITED],
  [{ stdout: '', stderr: 'Starting.\nRate limit exceeded. Try again in 2 minutes.' }, LIMITED],
  [{ stdout: 'Thinking...', stderr: 'The model is overloaded.', exitCode: 1 }, { trouble: 'overloaded' }],
  [{ stdout: lines({ type: 'error', message: 'rate limit' }), outcome: 'timeout' }, LIMITED],
  [{ stdout: lines({ type: 'error', message: 'No such model.' }) }, { status: 'failed' }],
  [{ stdout: json, exitCode: 3 }, { status: 'failed' }],
  [{ stdout: json, outcome: 'timeout' }, { status: 'timeout' }],
])('a refusal or a crash is no answer, whatever the exit code (case %#)', async (given, expected) => {
  expect(await read(given)).toMatchObject(expected);
});

test('`answer` and `tokens` say where to look, and nothing else counts', async () => {
  const step = { kind: 'step', used: { in: 5, out: 2, cached: 9 } };
  const text = (body) => ({ kind: 'say', body });
  const stdout = lines(text('Looking.'), step, text(json.slice(0, 9)), text(json.slice(9)), step, { outcome: 'other' });
  const tokens = { input: 'kind=step used.in', output: 'used.out', cacheRead: 'used.cached' };
  const result = await read({ stdout }, { answer: 'kind=say body', tokens });
  expect(result).toMatchObject({ text: json, structured: answer, tokens: 14 });
  expect(result.usage).toEqual({ input: 10, cacheRead: 18, cacheWrite: 0, output: 4 });
  expect((await read({ stdout })).usage).toBeUndefined();
});

test('any object is found whole after any chatter', () => {
  const chatter = fc.stringOf(fc.constantFrom('{', '}', '"', '\\', ':', ' ', '\n', 'a', '{"a":'));
  const property = fc.property(chatter, fc.jsonValue({ maxDepth: 4 }), chatter, (before, value, after) => {
    const text = JSON.stringify({ value }, null, 1);
    expect(objectsIn(`${before}\nSo: ${text}${after}`).map((found) => found.value)).toContainEqual(JSON.parse(text));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('objects that never close do not hide a later one', () => {
  expect(objectsIn(`${'{"a":'.repeat(50_000)}\n${json}`)).toMatchObject([{ value: answer }]);
});
