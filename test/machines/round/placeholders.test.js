import { expect, test } from 'vitest';
import { findPlaceholder } from '../../../machines/round/placeholders.ts';

const find = (path, text) => findPlaceholder(path, text.split('\n'));

test.each([
  ['a.c', 'int a;\r\n#  error "finish me"\r'],
  ['a.rs', '#error unfinished'],
  ['a.h', '#ifndef A_H\n#define A_H\n#error no\n#endif'],
  ['a.c', '#if A\n#endif\n#error no'],
  ['a.c', '#if 1\n#error no\n#endif'],
  ['a.js', '// ... rest of the file unchanged ...'],
  ['a.js', '/* The rest of the code remains the same. */'],
  ['a.js', '// Rest of file unchanged (see above)'],
  ['a.js', 'run(); // ... existing code ...'],
  ['a.js', 'run(); // rest of the file unchanged'],
  ['a.py', '# ... (remaining methods omitted for brevity)'],
  ['a.txt', 'rest of the file unchanged'],
  ['a.txt', '[continued]'],
  ['a.rs', 'fn a() {}\n// continued'],
  ['a.rs', '// Continued in the next message'],
  ['a.md', '# Title\n<!-- rest of the document unchanged -->'],
  ['a.md', '[... rest unchanged ...]'],
  ['a.js', "function a() {\n  throw new Error('Not implemented');\n}"],
  ['a.js', "export const a = () => { throw new Error('not yet implemented'); };"],
  ['a.js', "throw new Error('TODO: write this');"],
  ['a.py', 'def a(x):\n    """Parses.\n    Well.\n    """\n    raise NotImplementedError'],
  ['a.py', 'class Base:\n  pass\ndef a():\n  raise NotImplementedError()'],
  ['a.py', 'def a(x): raise NotImplementedError'],
  ['a.py', 'def a(x):\n  raise NotImplementedError("TODO")'],
  ['a.rs', 'fn a() -> u8 { todo!() }'],
  ['a.rs', 'fn a() -> u8 {\n  unimplemented!()\n}'],
  ['a.go', 'func a() int {\n\tpanic("not implemented")\n}'],
  ['a.cs', 'public int A()\n{\n  throw new NotImplementedException();\n}'],
  ['a.java', 'int a() {\n  throw new UnsupportedOperationException("Not implemented yet");\n}'],
  ['a.kt', 'fun a(): Int = TODO()'],
])('%s with %j has a placeholder', (path, text) => {
  expect(find(path, text)).toMatch(new RegExp(`^${path} has an? [^\\r\\n]+$`));
});

test.each([
  ['a.c', '#ifndef WIDTH\n#error define WIDTH\n#endif'],
  ['a.h', '#ifndef A_H\n#define A_H\n#if BITS < 32\n#error too small\n#endif\n#endif'],
  ['a.c', '#else\n#error unknown platform'],
  ['a.py', '#error handling follows'],
  ['a.css', '#error {\n  color: red;\n}'],
  ['a.html', '#error { color: red }'],
  ['a.js', 'class A {\n  #error = null;\n  #error;\n}'],
  ['a.js', '// TODO: make this faster\n// TODO(ann): not implemented for Windows'],
  ['a.js', '// Swap the head and leave the rest unchanged.\n// the rest is the same size'],
  ['a.js', 'const { a, ...rest } = b;\nf(\n...rest,\n)\n[rest]\n(unchanged)'],
  ['a.js', "const text = '// ... rest of the file unchanged';"],
  ['a.js', '// continued\nrun();'],
  ['a.md', 'The rest is unchanged.\n#error\n```js\n// ... rest unchanged\n```\nCall `todo!()`.'],
  ['a.py', '@abstractmethod\ndef a(self):\n    raise NotImplementedError'],
  ['a.py', 'class BaseStore:\n  def a(self):\n    raise NotImplementedError'],
  ['a.py', 'class Shape:\n  def a(self):\n    raise NotImplementedError\nclass Circle(Shape):\n  pass'],
  ['a.py', 'def a(self):\n    raise NotImplementedError("Subclasses must implement a")'],
  ['a.py', 'def a(x):\n  if x:\n    raise NotImplementedError(x)'],
  ['a.py', 'def a(x):\n  if x:\n    return f(x)\n  raise NotImplementedError(x)'],
  ['a.py', 'try:\n  a()\nexcept NotImplementedError:\n  return NotImplemented'],
  ['a.js', "/** @abstract */\na() {\n  throw new Error('not implemented');\n}"],
  ['a.js', "if (big) throw new Error('not implemented');\nswitch (a) {\ndefault:\nthrow new Error('not implemented');"],
  ['a.js', "function a() {\n  throw new Error('Todo not found');\n}"],
  ['a.js', "const hint = 'fn a() { todo!() }';"],
  ['a.rs', 'match a {\n  _ => unimplemented!(),\n}'],
  ['a.rs', 'match a {\n  Some(b) => {\n    unimplemented!()\n  }\n}'],
  ['a.py', 'def dup(self):\n  raise NotImplementedError("A socket has one owner")'],
  ['a.test.js', "const fake = { a() { throw new Error('not implemented'); } };"],
])('%s with %j is honest', (path, text) => {
  expect(find(path, text)).toBeNull();
});

test('a placeholder is found after many long lines', () => {
  const lines = [' ', '(', '.', '#if ', 'rest of ', ') '].map((text) => `x${text.repeat(100_000)}x`);
  expect(findPlaceholder('a.c', [...lines, ...Array(20_000).fill('a();'), '#error no'])).toMatch(/#error no$/);
});
