import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openGrowingFile } from '../../../adapters/logs/growing-file.ts';
import { createStepReader } from '../../../adapters/logs/step-reader.ts';
import { parseUnitChoice } from '../../../adapters/logs/unit-choice.ts';
import { scratchFolder } from '../../support/scratch.js';

function told(events) {
  const stepsOf = createStepReader();
  return events
    .flatMap((event) => stepsOf(typeof event === 'string' ? event : JSON.stringify(event)))
    .map(({ type, text }) => `${type}: ${text}`);
}

const FILE = '/state/workspaces/slots/abc123/work/src/a.js';
const assistant = (...content) => ({ type: 'assistant', message: { content } });
const returned = (id, content, is_error) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error }] },
});
const item = (stage, id, type, rest) => ({ type: `item.${stage}`, item: { id, type, ...rest } });
const part = (type, fields) => ({ type, sessionID: 's', part: fields });
const piMessage = (stopReason, text, errorMessage) => ({
  type: 'message_end',
  message: { role: 'assistant', content: [{ type: 'text', text }], stopReason, errorMessage },
});

const EVENTS = {
  claude: [
    { type: 'system', subtype: 'init' },
    { type: 'system', subtype: 'api_retry', error_status: 429, error: 'rate_limit' },
    assistant(
      { type: 'text', text: 'Looking.' },
      { type: 'tool_use', id: 1, name: 'Bash', input: { command: 'make' } },
    ),
    returned(1, 'no rule', true),
    assistant({ type: 'tool_use', id: 2, name: 'Edit', input: { file_path: FILE } }),
    returned(2, [{ type: 'text', text: 'Updated.' }]),
    assistant({ type: 'tool_use', id: 3, name: 'StructuredOutput', input: { ok: true } }),
    returned(3, 'Provided.'),
    { type: 'result', subtype: 'success', result: '', structured_output: { ok: true } },
  ],
  codex: [
    { type: 'thread.started' },
    { type: 'error', message: 'Reconnecting (status: 429)' },
    item('completed', 0, 'agent_message', { text: 'Looking.' }),
    item('started', 1, 'command_execution', { command: '/bin/bash -lc make' }),
    item('completed', 1, 'command_execution', { command: 'make', aggregated_output: 'no rule', exit_code: 2 }),
    item('completed', 2, 'file_change', { changes: [{ path: FILE, kind: 'update' }] }),
    item('completed', 3, 'agent_message', { text: '{"ok":true}' }),
    { type: 'turn.completed' },
  ],
  pi: [
    { type: 'session', version: 3 },
    { type: 'message_end', message: { role: 'user', content: 'The prompt.' } },
    piMessage('error', '', '429 Not now'),
    piMessage('toolUse', 'Looking.'),
    { type: 'tool_execution_start', toolName: 'bash', args: { command: 'make' } },
    { type: 'tool_execution_end', toolName: 'bash', result: { content: [{ text: 'no rule' }] }, isError: true },
    { type: 'tool_execution_start', toolName: 'edit', args: { path: 'src/a.js' } },
    piMessage('stop', '{"ok":true}'),
    { type: 'agent_settled' },
  ],
  opencode: [
    part('step_start', {}),
    { type: 'error', sessionID: 's', error: { name: 'APIError', data: { message: 'Too Many Requests' } } },
    part('text', { text: 'Looking.' }),
    part('tool_use', { tool: 'bash', state: { input: { command: 'make' }, output: 'no rule', metadata: { exit: 2 } } }),
    part('tool_use', { tool: 'write', state: { input: { filePath: FILE }, output: 'Wrote it.' } }),
    part('step_finish', { reason: 'tool-calls' }),
    part('text', { text: '{"ok":true}' }),
    part('step_finish', { reason: 'stop' }),
  ],
  gemini: [
    { type: 'init' },
    { type: 'error', severity: 'warning', message: 'Quota exceeded' },
    ...['Look', 'ing.'].map((content) => ({ type: 'message', role: 'assistant', content, delta: true })),
    { type: 'tool_use', tool_id: 1, tool_name: 'run_shell_command', parameters: { command: 'make' } },
    { type: 'tool_result', tool_id: 1, status: 'error', error: { message: 'no rule' } },
    { type: 'tool_use', tool_id: 2, tool_name: 'replace', parameters: { file_path: FILE } },
    { type: 'message', role: 'assistant', content: '{"ok":true}' },
    { type: 'result', status: 'success' },
  ],
};

test.each(Object.keys(EVENTS))('the events of %s tell the same story', (program) => {
  expect(told(EVENTS[program]).filter((line) => !line.startsWith('said: {'))).toEqual([
    expect.stringMatching(/^limit: /),
    'said: Looking.',
    'ran: make',
    expect.stringMatching(/^error: (Exit code 2\n)?no rule$/),
    'edited: src/a.js',
    'answer: {"ok":true}',
  ]);
});

test('the output of any other command is kept as it is, JSON too', () => {
  const lines = ['Thinking', '', '{"outcome":"done"}', '{"torn'];
  expect(told(lines)).toEqual(lines.map((line) => `output: ${line}`));
});

test('a long result keeps its start and its end, and a torn event is only named', () => {
  const lines = Array.from({ length: 100 }, (_, index) => index + 1).join('\n');
  expect(told([returned(1, lines), '{"type":"assis'])).toEqual([
    'result: 1\n2\n3\n… 92 more lines\n96\n97\n98\n99\n100',
    'error: The log has only part of an event here.',
  ]);
});

test('no event, however damaged, throws or lets a control character through', () => {
  const hostile = fc.stringOf(fc.constantFrom('a', '\x1b[2J', '\x1b]0;', '\x07', '\r', '\x9b', '\u202e', '\0'));
  const damage = fc.array(fc.tuple(fc.nat(12), fc.oneof(hostile, fc.jsonValue({ maxDepth: 1 }))));
  const property = fc.property(fc.constantFrom(...Object.values(EVENTS)), damage, hostile, (events, changes, line) => {
    const replacements = new Map(changes);
    const damaged = events.map((event) => {
      let index = 0;
      return JSON.stringify(event, (key, value) =>
        key && replacements.has(++index) ? replacements.get(index) : value,
      );
    });
    expect(told([...damaged, line]).join()).not.toMatch(/(?![\n\t])[\p{Cc}\u202e]/u);
  });
  fc.assert(property, { seed: 16, numRuns: 300 });
});

test('a file gives the same lines wherever its writes were split', () => {
  const path = join(scratchFolder(), 'stdout');
  const texts = fc.array(fc.stringOf(fc.constantFrom('a', 'é', '字', '👩', '\u2028')), { minLength: 1 });
  const property = fc.property(texts, fc.integer({ min: 1, max: 9 }), (lines, size) => {
    writeFileSync(path, '');
    const [file, bytes, read] = [openGrowingFile(path), Buffer.from(lines.join('\n')), []];
    for (let at = 0; at < bytes.length; at += size) {
      appendFileSync(path, bytes.subarray(at, at + size));
      read.push(...file.newLines());
    }
    file.close();
    expect([...read, file.rest()]).toEqual(lines);
  });
  fc.assert(property, { seed: 16, numRuns: 25 });
});

test.each([
  ['3', { unit: '03', words: [] }],
  ['unit 10', { unit: '10', words: [] }],
  ['Fast/repair/03/', { unit: '03', words: ['fast', 'repair'] }],
  ['fast/SL', { unit: 'sl', words: ['fast'] }],
  ['commander', { unit: 'cmdr', words: [] }],
  ['fast', { words: ['fast'] }],
])('%j is understood as a unit', (text, choice) => expect(parseUnitChoice(text)).toEqual(choice));
