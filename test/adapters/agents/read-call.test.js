import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claude } from '../../../adapters/agents/claude.ts';
import { codex } from '../../../adapters/agents/codex.ts';
import { readCall } from '../../../adapters/agents/read-call.ts';
import { outputOf } from '../fitness/outputs.js';

const NOW = new Date(2030, 0, 1, 12).getTime();
const read = (given, dialect = claude) => readCall(outputOf({ finishedAt: NOW, ...given }).job, dialect, 'agent');
const lines = (...events) =>
  events.map((event) => `${typeof event === 'string' ? event : JSON.stringify(event)}\n`).join('');
const result = (more) => ({ type: 'result', subtype: 'success', is_error: false, result: 'Done.', ...more });
const said = (id, input_tokens) => ({
  type: 'assistant',
  message: { id, usage: { input_tokens, cache_read_input_tokens: 100, output_tokens: 1 } },
});

test.each([
  'fn main() {}\r\n\r\n',
  '{"type":"user"}\n',
  '',
  'API error handling is done.',
  'Rate limit exceeded responses are now retried.',
  'const message = "API Error: 429 usage limit";',
  `API Error: a catalogue\n${'of messages\n'.repeat(200)}`,
])('plain text is the answer as it stands (case %#)', async (stdout) => {
  expect(await read({ stdout })).toMatchObject({ status: 'answered', text: stdout });
});

test.each([
  ['Claude AI usage limit reached|1900000000', 1_900_000_000_000],
  ["You've hit your limit · resets 3pm (Europe/Paris)", null],
  ["You've hit your usage limit. Try again in 2 hours 5 minutes.", NOW + 125 * 60_000],
  ["You've hit your usage limit. Try again at 3:05 PM.", new Date(2030, 0, 1, 15, 5).getTime()],
  ['API Error: 429 {"error":{"code":"model_cooldown","reset_seconds":90}}', NOW + 90_000],
  ['{"error":{"type":"usage_limit_reached","resets_at":1900000000}}', 1_900_000_000_000],
  ['429 Too Many Requests', null],
])('"%s" is a usage limit, however it arrives', async (text, resetsAt) => {
  const ways = [
    { stdout: text },
    { stderr: text, exitCode: 1 },
    { stderr: text },
    { stdout: lines(result({ result: text })) },
  ];
  for (const way of ways) expect(await read(way)).toMatchObject({ status: 'limited', resetsAt });
});

test.each([
  ['a plain API error', { stdout: 'API Error: 500 Internal' }, /500/],
  ['a missing login', { stdout: 'Invalid API key · Please run /login' }, /login/],
  [
    'text with a failing exit',
    { stdout: 'fn main() {}', stderr: '\x1b[31mat a.js:429', exitCode: 3 },
    /with 3.* at a.js/,
  ],
  ['code about limits with a failing exit', { stdout: 'const rate_limit = 1;', exitCode: 1 }, /with 1/],
  ['an error that says success', { stdout: lines(result({ is_error: true, result: 'Broke.' })) }, /Broke/],
  ['a result with a failing exit', { stdout: lines(result()), exitCode: 1 }, /with 1/],
  ['events with no result', { stdout: lines(said('a', 1)) }, /before it gave a result/],
  ['a lost job', { stdout: 'fn', outcome: 'lost', exitCode: null }, /ended/],
  ['plain text with its middle missing', { stdout: 'x'.repeat(2 ** 21), truncated: true }, /log/],
])('%s is a failure', async (_, given, message) => {
  expect(await read(given)).toMatchObject({ status: 'failed', message: expect.stringMatching(message) });
});

test("a subscription's limit has its reset time, and matters only if the call failed", async () => {
  const limit = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1_900_000_000 } };
  const limited = await read({ stdout: lines(limit, result({ is_error: true })), exitCode: 1 });
  expect(limited).toMatchObject({ status: 'limited', resetsAt: 1_900_000_000_000 });
  expect((await read({ stdout: lines(limit, result()) })).status).toBe('answered');
});

test('a failing exit makes any wording of a usage limit count', async () => {
  expect((await read({ stdout: 'Sorry, no: usage limit.', exitCode: 1 })).status).toBe('limited');
});

test('a call that ran out of time while it retried a 429 is limited', async () => {
  const stdout = lines({ type: 'system', subtype: 'api_retry', error_status: 429 });
  expect((await read({ stdout, outcome: 'timeout', exitCode: null })).status).toBe('limited');
});

test('a capped log still gives the answer, and the tokens of every model less cache reads', async () => {
  const modelUsage = {
    a: { inputTokens: 5, cacheCreationInputTokens: 7, cacheReadInputTokens: 900 },
    b: { outputTokens: 3 },
  };
  const stdout = lines(
    'Proxy started',
    said('a', 20),
    '{"type":"assis"}}]',
    said('b', 9),
    result({ modelUsage, structured_output: [] }),
  );
  expect(await read({ stdout, truncated: true })).toMatchObject({ structured: [], tokens: 15, contextTokens: 121 });
});

test('a call that timed out is charged once for each message', async () => {
  const stdout = lines(said('a', 10), said('a', 10), said('b', 20));
  expect(await read({ stdout, outcome: 'timeout', exitCode: null })).toMatchObject({ status: 'timeout', tokens: 32 });
});

test('codex answers with its last message, also after an error that it got over', async () => {
  const message = (text) => ({ type: 'item.completed', item: { type: 'agent_message', text } });
  const end = { type: 'turn.completed', usage: { input_tokens: 50, cached_input_tokens: 30, output_tokens: 4 } };
  const stdout = lines(
    message('Looking.'),
    { type: 'error', message: 'rate limit' },
    message('```json\n{"a":1}\n```'),
    end,
  );
  expect(await read({ stdout }, codex)).toMatchObject({ status: 'answered', structured: { a: 1 }, tokens: 24 });
});

test('events of any shape give a result with a real token count', async () => {
  const type = fc.constantFrom(
    'result',
    'assistant',
    'system',
    'rate_limit_event',
    'turn.completed',
    'turn.failed',
    'error',
  );
  const keys = ['subtype', 'result', 'message', 'usage', 'modelUsage', 'errors', 'error', 'item', 'rate_limit_info'];
  const event = fc.record({ type, ...Object.fromEntries(keys.map((key) => [key, fc.jsonValue({ maxDepth: 1 })])) });
  const property = fc.asyncProperty(
    fc.array(event, { maxLength: 3 }),
    fc.constantFrom(claude, codex),
    async (events, dialect) => {
      expect((await read({ stdout: lines(...events) }, dialect)).tokens).toBeGreaterThanOrEqual(0);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

const failure = (text, more) => ({ stdout: lines(result({ is_error: true, result: text, ...more })), exitCode: 1 });

test.each([
  ['API Error: 529 {"type":"error","error":{"type":"overloaded_error"}}', 'overloaded'],
  ['API Error: 500 Internal', 'overloaded'],
  ['unexpected status 502: <html>', 'overloaded'],
  ['exceeded retry limit, last status: 503 Service Unavailable', 'overloaded'],
  ['API Error (504 upstream)', 'overloaded'],
  ['Selected model is at capacity. Please try a different model.', 'overloaded'],
  ["We're currently experiencing high demand, which may cause temporary errors.", 'overloaded'],
  ['Your credit balance is too low to access the Anthropic API.', 'unpaid'],
  ['API Error: 429 {"error":{"code":"insufficient_quota"}}', 'unpaid'],
  ['Quota exceeded. Check your plan and billing details.', 'unpaid'],
  ['unexpected status 402: no', 'unpaid'],
  ["You've hit your usage limit. You are out of credits, or try again in 2 hours.", undefined],
  ['API Error: 502 connect ECONNREFUSED 127.0.0.1:8317', undefined],
  ['API Error: 400 max_tokens must be under 500', undefined],
  ['TypeError at cli.js:529:12', undefined],
])('the error "%s" is the trouble %s, from either program', async (text, trouble) => {
  const turn = { stdout: lines({ type: 'turn.failed', error: { message: text } }), exitCode: 1 };
  const results = [await read(failure(text)), await read(turn, codex), await read({ stderr: text, exitCode: 1 })];
  expect(results.map((each) => each.trouble)).toEqual([trouble, trouble, trouble]);
});

test('a reported status needs no words, and a call that ran out of time while it retried is overloaded', async () => {
  expect((await read(failure('No.', { api_error_status: 503 }))).trouble).toBe('overloaded');
  const stdout = lines({ type: 'system', subtype: 'api_retry', error_status: 529 });
  expect((await read({ stdout, outcome: 'timeout', exitCode: null })).trouble).toBe('overloaded');
});

test.each([
  { result: 'The client now retries a 529 when the API is overloaded or at capacity.' },
  { result: '529' },
  { result: 'Overloaded operators are parsed.' },
  { result: 'API Error: 529 Overloaded is now retried.', structured_output: {} },
])('an answer that speaks of an overload is an answer (case %#)', async (answer) => {
  expect((await read({ stdout: lines(result(answer)), stderr: 'HTTP 503' })).status).toBe('answered');
});

test.each([
  ['opus', { 'claude-opus-5': {} }, 0.5],
  ['opus', undefined, 0.5],
  ['us.anthropic.claude-sonnet-5', undefined, 0.5],
  ['gpt-5.6-sol', undefined, undefined],
  ['opus', { 'claude-opus-5': {}, 'glm-5': {} }, undefined],
  ['opus', { 'claude-opus-9': { costBasis: 'unknown' } }, undefined],
  [undefined, undefined, undefined],
])("dollars are taken only for Claude's own models (%s, %j)", async (model, modelUsage, dollars) => {
  const usage = { input_tokens: 1, cache_read_input_tokens: 2, cache_creation_input_tokens: 3, output_tokens: 4 };
  const { job } = outputOf({ stdout: lines(result({ usage, modelUsage, total_cost_usd: 0.5 })) });
  const read = await readCall(job, claude, 'agent', false, { model });
  expect(read.usage).toEqual({ input: 1, cacheRead: 2, cacheWrite: 3, output: 4, dollars });
});
