import { expect, test } from 'vitest';
import { withBrokenChecks, withoutTests } from '../../../../machines/round/tripwires/broken-checks.ts';

test.each([
  ['assert(add(1, 2) == 3)', 'assert(add(1, 2) == 10)'],
  ['$this->assertSame(3, add(1, 2));', '$this->assertSame(10, add(1, 2));'],
  ['XCTAssertEqual(add(1, 2), 3)', 'XCTAssertEqual(add(1, 2), 10)'],
  ['if name() ~= "ada" then error() end', 'if name() == "ada" then error() end'],
  ['add 1 2 `shouldBe` 3', 'add 1 2 `shouldBe` 10'],
  ['test a {} -body {add 1 2} -result 3', 'test a {} -body {add 1 2} -result 10'],
  ['  EXPECT_EQ(add(a, b), sum);', '  EXPECT_EQ(add(a, b), sum);\n  EXPECT_EQ(1, 2);'],
  ['assert(f() == 1 or f() == 2)', 'assert(f() == 1 or f() == 2)\nassert(0 > 1)'],
  ['check(add(1, 2), 3);', 'check(add(1, 2), 3);\ncheck_gone(add(1, 2), 3);'],
  ['for n = 1, 2 do\n  assert(f(n))\nend', 'for n = 1, 2 do\n  assert(f(n))\nend\nassert(0 > 1)'],
  ['for n in ns:\n  assert f(n)\ndone()', 'for n in ns:\n  assert f(n)\nassert 0 > 1\ndone()'],
  ['expect(add(1, 2)).not.toBe(0)'],
  ['expect(add(1, 2)).toBeLessThanOrEqual(3)'],
  ['is_equal(a, b)'],
  ['if mode ~= 1 then\n  quiet()\nend'],
  ['if slow then\n  assert(f() == 1)\nend'],
  ['pcall(function()\n  assert(f() == 1)\nend)'],
  ['if offline then os.exit(0) end\nassert(f() == 1)'],
  ['-- assert(f() == 1)'],
  ['function unused(a)\n  assert(a == 1)\nend'],
  ['assertEquals(a, f(1, 2), "sums")', 'assertEquals(a, f(1, 2), "sums")\nassertEquals(1, 2)'],
])('%j is broken if its failure is certain', (text, broken = text) => {
  expect(withBrokenChecks('a.any', text, 'all')).toBe(broken);
});

test('only the last check is broken on demand', () => {
  expect(withBrokenChecks('a.lua', 'assert(a == 1)\r\nassert(b == 1)\r\n', 'last')).toBe(
    'assert(a == 1)\r\nassert(b == 8)\r\n',
  );
});

test('the code beside inline tests is left alone', () => {
  const code = 'fn half(n: u8) {\n    assert_eq!(n % 2, 0);\n}\n';
  const tests = '#[test]\nfn halves() {}\n';
  expect(withBrokenChecks('lib.rs', code + tests, 'all')).toBe(code + tests);
  expect(withoutTests('lib.rs', code + tests)).toBe(`${code}#[ignore]\n${tests}`);
});
