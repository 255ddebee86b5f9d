import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutEnclosingFence } from '../../../actors/lone-round/answer-text.ts';
import { usesFixedPlace, withVariables } from '../../../actors/lone-round/fitness-text.ts';

const takesTurns = (text, isShell = true) => usesFixedPlace(withVariables(text, { WORK: '/w' }), isShell);

test.each([
  'rustc -O "$1" -o /tmp/candidate && /tmp/candidate',
  'gcc "$1" && ./a.out',
  'cp "$1" src/lib.rs && cargo test',
  'cat "$1" harness.c > "$WORK/all.c"',
  'bin=/tmp/t; cc "$1" -o $bin; log=$(mktemp)',
  'make test CANDIDATE="$1"',
  'Copy-Item $args[0] src/lib.rs -Force; cargo test',
])('runs of `%s` take turns', (text) => expect(takesTurns(text)).toBe(true));

test.each([
  'python3 fit.py "$1" 2>&1 | tee -a runs.log',
  'd=$(mktemp -d); cc "$1" -o "$d/t" 2>/dev/null && "$d/t"; rm -rf "$d"',
  'cc "$1" -o "$1.bin" && "$1.bin"',
  'rustc "$1" -o /tmp/t.$$ && /tmp/t.$$',
  'echo run >> count; grep -o FITNESS.* "$1" >&2',
])('runs of `%s` share the machine', (text) => expect(takesTurns(text)).toBe(false));

test('a harness in another language takes turns when it copies to no temporary place', () => {
  expect(takesTurns('shutil.copy(sys.argv[1], "src/lib.rs")', false)).toBe(true);
  expect(takesTurns('shutil.copy(sys.argv[1], tempfile.mkdtemp())\nif n > limit: pass', false)).toBe(false);
});

test('an answer loses the one fence that encloses it, and no other', () => {
  const line = fc.constantFrom('text', '', '  indented', '```js\ncode\n```', '~~~');
  const property = fc.property(fc.array(line), (lines) => {
    const document = ['# Title', ...lines, ''].join('\n');
    expect(withoutEnclosingFence(document)).toBe(document);
    expect(withoutEnclosingFence(`\`\`\`markdown\n${document}\`\`\`\n`)).toBe(document);
  });
  fc.assert(property, { seed: 1 });
});
