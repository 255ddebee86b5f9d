import { expect, test } from 'vitest';
import { featuresOf } from '../../../machines/selection/features.ts';
import { binaryPatchOf, patchOf } from './patches.js';

const codeOf = (...parts) => [...featuresOf(patchOf(...parts)).code].sort();

test('a patch is its paths, and the tokens and pairs of tokens on its changed lines', () => {
  expect(codeOf('a + b', { removed: '0', context: 'return' })).toEqual(
    ['@src/add.js', '-0', '+a', '++', '+b', '+a +', '++ b'].sort(),
  );
});

test.each([
  ['a.js', 'a = 1; // why\n/* one\n two */ b = 2;', 'a = 1; b = 2;'],
  ['a.js', ' * the end of a comment\n */\na = 1;', 'a = 1;'],
  ['a.js', 'a = "\\""; // why', 'a = "\\"";'],
  ['a.py', 'a = 1  # why\n"""One\ntwo."""\nb = 2', 'a = 1 b = 2'],
  ['a.py', '"""\na = 1', 'a = 1'],
  ['a.sql', '-- why\nselect 1', 'select 1'],
  ['a.html', '<p><!-- one\ntwo -->', '<p>'],
  ['Makefile', 'all: # why', 'all:'],
])('comments and layout do not count in %s: %j', (path, written, bare) => {
  expect(codeOf(written, { path })).toEqual(codeOf(bare, { path }));
});

test.each([
  ['a.js', 'get("http://kept")'],
  ['a.js', 'this.#kept'],
  ['a.js', 'glob("**/*", kept)'],
  ['a.c', '*kept = 1;'],
  ['a.py', 'a // kept'],
  ['a.sh', 'echo $# kept'],
  ['a.unknown', '# kept'],
])('what only looks like a comment counts in %s: %s', (path, line) => {
  expect(codeOf(line, { path })).toContain('+kept');
});

test('an edit that only comments on a line is no change', () => {
  expect(codeOf('a = 1; // why', { removed: 'a=1;' })).toEqual([]);
});

test.each(['test/add.js', 'src/add.test.ts', 'README.md', 'package-lock.json'])('%s is not code', (path) => {
  const { code, rest } = featuresOf(patchOf('word', { path }));
  expect([code.size, rest.has('+word')]).toEqual([0, true]);
});

test('tests inside a Rust file are not code', () => {
  const path = 'src/lib.rs';
  expect(codeOf('fn a() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn b() {}\n}', { path })).toEqual(
    codeOf('fn a() {}', { path }),
  );
});

test('a changed line that looks like a header is a changed line', () => {
  expect(codeOf('++ up', { removed: '-- down' })).toEqual(expect.arrayContaining(['@src/add.js', '+up', '-down']));
});

test("CRLF, a missing last line break and the lack of Git's headers change nothing", () => {
  const patch = patchOf('a', { removed: 'b' }) + patchOf('c', { path: 'test/c.js' });
  const expected = featuresOf(patch);
  expect(featuresOf(patch.replaceAll('\n', '\r\n'))).toEqual(expected);
  expect(featuresOf(patch.replace('-b\n', '-b\n\\ No newline at end of file\n'))).toEqual(expected);
  expect(featuresOf(patch.replace(/^diff .*\n/gm, ''))).toEqual(expected);
});

test('a deleted file and a quoted one keep their paths', () => {
  const deleted = '--- a/old.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n';
  const quoted = '--- /dev/null\n+++ "b/test/caf\\303\\251 b.js"\t\n@@ -0,0 +1 @@\n+a\n';
  const { code, rest } = featuresOf(deleted + quoted);
  expect(code).toContain('@old.js');
  expect(rest).toContain('@test/caf\\303\\251 b.js');
});

test('a binary file counts by its hash, and a mode by its value', () => {
  expect(featuresOf(binaryPatchOf('aaaaaaa'))).not.toEqual(featuresOf(binaryPatchOf('bbbbbbb')));
  expect(featuresOf('diff --git a/run b/run\nold mode 100644\nnew mode 100755\n').code).toContain('@run');
});
