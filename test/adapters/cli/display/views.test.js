import { execFileSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { boardOf } from '../../../../adapters/cli/display/board.ts';
import { createLiveView } from '../../../../adapters/cli/display/live-view.ts';
import { storyOf } from '../../../../adapters/cli/display/story.ts';
import { planSummary } from '../../../../adapters/cli/launch/plan-summary.ts';
import { overviewOf } from '../../../../index.ts';
import { shellCommand } from '../../../../machines/shell-command.ts';
import { midWave, placeOf, resultOf, timed } from '../../../machines/overview/journal.js';

const HOSTILE = 'a\x1b]0;title\x07\x1b[2J\r\nPROVEN\u202e\u009b1m';

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

function watch(events, columns = 100, rows = 30) {
  const writes = [];
  const terminal = Object.assign(new EventEmitter(), { columns, rows, write: (text) => writes.push(text) });
  const view = createLiveView(terminal);
  view.show({ type: 'round.started', time: 0 }, overviewOf(timed(events)));
  vi.advanceTimersByTime(100);
  const board = () => stripVTControlCharacters(writes.at(-1)).replaceAll('\r', '').split('\n').slice(1);
  return { terminal, view, writes, board };
}

const told = (event, before = midWave()) =>
  storyOf({ ...event, time: 0 }, overviewOf(timed([...before, event]))).map(({ text }) => text);

test('the board shows the phases, and each squad with its step, units and a running countdown', () => {
  const { board } = watch(midWave());
  expect(board()).toEqual([
    'ranges · phase 1/2 · 20 of at most 900 calls · 3k tokens',
    '> parse  Parse it.',
    '  fast ━━━━━───────  5/12 generate  ✓●·· ······  ends in 20:00',
    '  slow ━━━━━───────  5/12 generate  ✓●·· ······  ends in 20:00',
    '· match',
    '  · starting  ● working  ✓ green',
  ]);
  vi.advanceTimersByTime(61_000);
  expect(board()[2]).toMatch(/ends in 18:59$/);
});

test('the board says what it waits for, and until when', () => {
  const held = { type: 'backend.held', model: 'opus', until: 3_600_000, message: '' };
  expect(watch([...midWave(), held]).board()[1]).toMatch(/usage limit of opus until .*\d\d:00 \(1:00:00\)/);
});

test('the board fits any window, with wide characters too', () => {
  const events = midWave(['解析器の正規表現による実装', 'b', 'c', 'd', 'e'], `${'字'.repeat(90)}👩‍🔬`);
  const property = fc.property(fc.integer({ min: 8, max: 140 }), fc.integer({ min: 2, max: 20 }), (columns, rows) => {
    const { board, view } = watch(events, columns, rows);
    expect(board().length).toBeLessThan(rows);
    for (const line of board()) expect(stringWidth(line)).toBeLessThan(columns);
    view.close();
  });
  fc.assert(property, { seed: 7, numRuns: 40 });
});

test('a resize to a small window keeps the running squads', () => {
  const { terminal, board } = watch(midWave());
  Object.assign(terminal, { columns: 44, rows: 4 }).emit('resize');
  vi.advanceTimersByTime(100);
  expect(board().slice(1)).toEqual(['  fast  5/12 ✓●·· ······ 20:00', '  slow  5/12 ✓●·· ······ 20:00']);
});

test('with no countdown, or once closed, the view has no timer', () => {
  watch(midWave().slice(0, 4));
  expect(vi.getTimerCount()).toBe(0);
  const { view, terminal, board } = watch(midWave());
  view.close();
  expect([vi.getTimerCount(), terminal.listenerCount('resize'), board()]).toEqual([0, 0, []]);
});

test('losers that lost alike share a line, and a cheat is named', () => {
  const ranking = [
    resultOf('02', 'GREEN'),
    resultOf('07', 'RED', '2 failed'),
    resultOf('03', 'RED', '2 failed'),
    resultOf('01', 'PROTECTED', 'a.test.js was changed'),
  ];
  expect(told({ type: 'round.ended', round: 'fast', ranking, champion: '02' })).toEqual([
    'parse/fast: generate: 1 of 4 green; best is 02, pass=3/3',
    'units 03, 07 lost: 2 failed',
    'unit 01 caught changing a protected file: a.test.js was changed',
  ]);
  expect(told({ type: 'unit.scored', round: 'fast', ...ranking[0] })).toEqual([]);
});

test('no line claims tests or progress that there were not', () => {
  const byExit = { ...resultOf('01', 'GREEN'), tally: { passed: 1, total: 1, metric: null, format: 'exit' } };
  const ended = (round, result) => ({ type: 'round.ended', round, ranking: [result], champion: '01' });
  const harness = { type: 'round.started', round: 'h', kind: 'harness', place: { phase: 'parse' }, roster: 'fleet' };
  const settled = { type: 'arm.settled', arm: 'a', grade: 'advanced', decision: 'minted', generation: 0, reason: '' };

  expect([
    ...told(ended('fast', byExit)),
    ...told(ended('h', resultOf('01', 'GREEN')), [...midWave(), harness]),
    ...told(settled),
  ]).toEqual([
    'parse/fast: generate: 1 of 1 green; best is 01',
    'parse: harness: 1 of 1 wrote usable tests, which fail on the present code as they should',
    'a: generation 0 ended without a winner; the next starts from the best work so far',
  ]);
});

test("an agent's text can neither steer the terminal nor forge a line", () => {
  const finding = {
    type: 'finding.raised',
    finding: 'f'.repeat(64),
    place: placeOf('fast'),
    title: HOSTILE,
    path: HOSTILE,
    line: 1,
  };
  const ended = { type: 'squad.ended', place: placeOf('fast'), status: 'blocked', reason: HOSTILE };
  expect(told(finding)).toEqual(['parse/fast: finding ffffffff at a PROVEN:1: a PROVEN']);
  const { writes, board } = watch([...midWave(undefined, HOSTILE), ended]);
  expect(board()[2]).toBe('  fast blocked: a PROVEN');
  expect(writes.join('')).not.toMatch(/title|\[2J|\u202e/);
});

test('no part of a command can hide from the user who approves it', () => {
  const overview = { ...overviewOf(timed(midWave())), commands: ['true \x1b]0;;touch x\x07\nls'] };
  expect(planSummary(overview)).toContain('  $ true \\u{1b}]0;;touch x\\u{7}\n  > ls');
});

test('a suggested command gives the shell the same words', () => {
  const words = ['plain', "it's", '$HOME `id`', '~', '*', 'é 字', ''];
  const output = execFileSync('sh', ['-c', shellCommand('printf', '%s|', ...words)], { encoding: 'utf8' });
  expect(output).toBe(`${words.join('|')}|`);
});

test('the board names no bound that a raised total has let the campaign pass', () => {
  const header = (calls) => {
    const overview = { ...overviewOf(timed(midWave())), calls, worstCase: { calls: 5 } };
    return boardOf(overview, { columns: 100, rows: 1, now: 0, fit: (text) => text, widthOf: stringWidth })[0];
  };
  expect(header(5)).toContain('5 of at most 5 calls');
  expect(header(20)).toContain('· 20 calls ·');
});
