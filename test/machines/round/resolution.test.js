import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolutionFlaw } from '../../../machines/round/resolution.ts';

const conflict = (upstream, checkpoint) => `<<<<<<< new-base\n${upstream}=======\n${checkpoint}>>>>>>> checkpoint\n`;

test('where both sides append, only a resolution with both is sound', () => {
  const names = fc.uniqueArray(fc.stringMatching(/^n[a-z]{3,8}$/), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(names, fc.constantFrom('\n', '\r\n'), (words, end) => {
      const [old, theirs, ours] = words.map((word) => `test('${word}', () => assert(${word}));${end}`);
      const merged = old + conflict(theirs, ours);
      const file = { path: 'test/a.test.js', ancestor: old, upstream: old + theirs, checkpoint: old + ours, merged };
      const flawOf = (resolved) => resolutionFlaw({ ...file, resolved });
      expect([flawOf(old + theirs + ours), flawOf(old + ours + theirs)]).toEqual([null, null]);
      expect(flawOf(merged)).toContain('markers');
      expect(flawOf(old + ours)).toContain('of the new base');
      expect(flawOf(`${old}${theirs}// ${ours}`)).toContain('of the checkpoint');
      expect(flawOf(undefined)).not.toBeNull();
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("a line that both rewrote may go either way, but upstream's other changes may only move", () => {
  const [stub, theirs, ours, extra] = ['return 0;\n', 'return one;\n', 'return two;\n', '\nexport const added = 5;\n'];
  const file = {
    path: 'src/a.js',
    ancestor: stub,
    upstream: theirs + extra,
    checkpoint: ours,
    merged: conflict(theirs, ours) + extra,
  };
  expect(resolutionFlaw({ ...file, resolved: ours + extra })).toBeNull();
  expect(resolutionFlaw({ ...file, resolved: theirs + extra })).toBeNull();
  expect(resolutionFlaw({ ...file, resolved: ours })).toContain('has lost what the new base changed');
  expect(resolutionFlaw({ ...file, resolved: ours }, [extra.trim()])).toBeNull();
});

test('a file that upstream deleted may not come back, and one that it renamed may be rewritten', () => {
  const [old, theirs, ours] = ['a stub that throws\n', 'a stub that throws loudly\n', 'real code\n'];
  const deleted = { path: 'src/a.js', ancestor: old, checkpoint: old };
  expect(resolutionFlaw({ ...deleted, resolved: old })).toContain('has lost what the new base changed');
  expect(
    resolutionFlaw({ path: 'src/b.js', upstream: theirs, merged: conflict(theirs, ours), resolved: ours }),
  ).toBeNull();
});

test("a file's own underline is no marker", () => {
  const text = 'Heading\n=======\n';
  expect(resolutionFlaw({ path: 'a.md', ancestor: text, upstream: text, checkpoint: text, resolved: text })).toBeNull();
});

test("the checkpoint's inline tests have to stay", () => {
  const tests = '#[cfg(test)]\nmod tests {\n#[test]\nfn adds() { assert_eq!(super::f(), 2); }\n}\n';
  const [old, code] = ['fn f() -> u8 { 0 }\n', 'fn f() -> u8 { 2 }\n'];
  const file = { path: 'src/lib.rs', ancestor: old, upstream: 'fn f() -> u8 { 1 }\n', checkpoint: code + tests };
  expect(resolutionFlaw({ ...file, resolved: code })).toContain('tests of the checkpoint');
  expect(resolutionFlaw({ ...file, resolved: `// Two.\n${code}${tests}` })).toBeNull();
});
