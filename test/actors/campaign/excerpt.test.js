import { expect, test } from 'vitest';
import { excerptOf } from '../../../actors/campaign/excerpt.ts';

const printed = (stdout, stderr = '', failures = undefined) => excerptOf({ failures, output: { stdout, stderr } });

test("a compiler's first error is quoted, however much follows it", () => {
  const stderr = `   Compiling twice v0.1.0\nerror[E0425]: cannot find \`x\`\n --> src/lib.rs:1:35\n${'warning: unused\n'.repeat(500)}`;
  const lines = printed('', stderr);
  expect(lines.slice(0, 2)).toEqual(['error[E0425]: cannot find `x`', ' --> src/lib.rs:1:35']);
  expect(lines.length).toBeLessThanOrEqual(8);
});

test('a test file that does not load is explained by what it printed', () => {
  const failure = "not ok 1 - a.test.js\n  ---\n  error: 'test failed'";
  const stdout = `TAP version 13\n# SyntaxError: Unexpected token\n#     at load (node:internal/x:1:1)\n${failure}`;
  expect(printed(stdout, '', [failure])).toEqual(['# SyntaxError: Unexpected token', 'not ok 1 - a.test.js']);
});

test('with no error in sight the end is quoted, short and with nothing that a terminal would obey', () => {
  const lines = printed(`${[...Array(50).keys()].join('\n')}\n${'x'.repeat(9000)}\n\x1b[2Jgot\r 3\u202e`);
  expect([lines.length, lines.at(-2).length, lines.at(-1)]).toEqual([8, 200, 'got 3']);
});
