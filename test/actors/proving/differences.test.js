import { expect, test } from 'vitest';
import { differencesAmong } from '../../../actors/proving/differences.ts';

function differencesOf(outputs) {
  const probes = Object.values(outputs)[0].map((_, nth) => `probe ${nth}`);
  const evidence = { read: () => JSON.stringify({ probes, outputs, partial: [] }) };
  return differencesAmong(evidence, 'round', Object.keys(outputs));
}

test('a judge may choose between different faults, but not one fault more', () => {
  const { contradiction } = differencesOf({ a: ['1', 'no'], b: ['no', 'no'], c: ['no', '2'] });
  const asked = { probe1: 'A', probe2: 'C' };

  expect(['A', 'B', 'C'].map((winner) => contradiction({ winner, asked }))).toEqual([
    null,
    expect.stringContaining('A is right wherever B is'),
    null,
  ]);
});

test("outputs that part in three far places look different in the terminal's one line", () => {
  const printing = (...marks) => [marks.map((mark) => `${'x'.repeat(300)}${mark}`).join('')];
  const outputs = { a: printing(0, 0, 0), b: printing(1, 0, 0), c: printing(0, 1, 0), d: printing(0, 0, 1) };
  const events = [];

  differencesOf(outputs).announce((event) => events.push(event), {}, ['01', '02', '03', '04']);

  expect(new Set(events[0].table[0].sides.map(({ output }) => output.slice(0, 119))).size).toBe(4);
});
