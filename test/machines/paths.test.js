import { expect, test } from 'vitest';
import { isWithin } from '../../machines/paths.ts';

test.each([
  ['/a/b', '/a', true],
  ['/a', '/a', true],
  ['/a', '/', true],
  ['a/b/c', 'a/b', true],
  ['a/b', 'a/', true],
  ['/ab', '/a', false],
  ['/a', '/a/b', false],
  ['a', '/', false],
  ['a', '', false],
])('%j is within %j: %s', (path, folder, expected) => {
  expect(isWithin(path, folder)).toBe(expected);
});
