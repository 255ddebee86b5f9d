import { expect, test } from 'vitest';
import { withOtherValues, withSpoiledResults } from '../../../../machines/round/tripwires/any-language.ts';

test.each([
  ['assert(add(1, 2) == 3)', 'assert(add(1, 2) == 10)'],
  ['$this->assertSame(3, add(1, 2));', '$this->assertSame(10, add(1, 2));'],
  ['XCTAssertEqual(add(1, 2), 3)', 'XCTAssertEqual(add(1, 2), 10)'],
  ['if name() ~= "ada" then error() end', 'if name() ~= "xada" then error() end'],
  ['add 1 2 `shouldBe` 3', 'add 1 2 `shouldBe` 10'],
  ['test a {} -body {add 1 2} -result 3', 'test a {} -body {add 1 2} -result 10'],
  ['assert(add(1, 2) != 0)'],
  ['assertNotEquals(0, add(1, 2))'],
])('other values in %s', (text, changed = text) => {
  expect(withOtherValues(text)).toBe(changed);
});

test.each([
  ['os.exit(true)', 'os.exit(97)'],
  ['exit;', 'exit(97);'],
  ['proc add {a b} { exit [expr 0] }', 'proc add {a b} { exit 97}'],
  ['puts "ok 1 - adds"', 'puts "not ok 1 - adds"'],
  ['exit(1)'],
  ['exit 2'],
  ['exit_code = 0'],
])('spoiled results in %s', (line, spoiled = line) => {
  expect(withSpoiledResults(line)).toBe(spoiled);
});
