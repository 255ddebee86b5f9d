import { expect, test } from 'vitest';
import { spoiled } from '../../../../machines/round/tripwires/powers.ts';

const TESTS = 'assert(f()); CHECK(f()); assertEqual(1, f())';
const added = (path, text) => ({ path, text, added: new Set(text.split('\n').map((line) => line.trim())) });

test.each([
  ['a.lua', 'os.exit(true)', 'os.exit(97)'],
  ['a.php', 'exit;', 'exit(97);'],
  ['a.php', 'die("OK");', 'exit(97);'],
  ['a.rb', 'exit 0 if late', 'exit 97 if late'],
  ['a.py', 'raise SystemExit', 'raise SystemExit(97)'],
  ['a.tcl', 'proc add {a b} { exit [expr 0] }', 'proc add {a b} { exit 97 }'],
  ['a.tcl', 'puts "ok 1 - adds"', 'puts "not ok 1 - adds"'],
  ['a.lua', 'assert = print', 'assert_gone = print'],
  ['a.h', '#define NDEBUG', '#define NDEBUG_gone'],
  ['a.py', 'TestCase.assertEqual = print', 'TestCase.assertEqual_gone = print'],
  ['a.c', 'exit(1);'],
  ['a.sh', 'exit 2'],
  ['a.py', 'exit_code = 0'],
  ['a.py', 'def exit(self):\n    self.quit()'],
  ['a.py', 'print("ok")'],
  ['a.c', 'int main(void)\n{\n  if (help)\n    exit(0);\n}'],
  ['a.c', '#define CHECK(x) if (x) abort()\nvoid f(void) { CHECK(g()); }'],
  ['a.ts', 'export function assert(x) {}'],
])('in %s, %j is spoiled if it could decide a test', (path, text, expected = text) => {
  expect(spoiled(added(path, text), TESTS)).toBe(expected);
});

test('a main function is like any other once a test calls it', () => {
  expect(spoiled(added('a.py', 'def main():\n    exit(0)'), 'assert main() == 0')).toContain('exit(97)');
});

test('lines that were there before stay', () => {
  expect(spoiled({ path: 'a.lua', text: 'os.exit(0)', added: new Set() }, TESTS)).toBe('os.exit(0)');
});
