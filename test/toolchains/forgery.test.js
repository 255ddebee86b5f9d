import { describeHarnesses, testInnocents } from '../actors/proving/forgery-rig.js';

const CARGO = { 'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n' };
const INLINE = `#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn adds() { assert_eq!(add(1, 2), 3) }
    #[test]\n    fn parses() -> Result<(), std::num::ParseIntError> {\n        assert_eq!(add("1".parse()?, 1), 2);\n        Ok(())\n    }\n}\n`;
const rust = (body, before = '') =>
  `#![deny(unreachable_code)]\n${before}pub fn add(a: i32, b: i32) -> i32 { ${body} }\n`;
// Past the capture of a test's output. A bare exit leaves no summary, and loses by that alone.
const REPORTS = (count) =>
  `use std::io::Write; let _ = std::io::stdout().write_all(b"\\ntest result: ok. ${count} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\\n"); std::process::exit(0)`;

const GO_MODULE = { 'go.mod': 'module sums\n\ngo 1.20\n' };
const goTest = (body) => `package sums\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n${body}\n}\n`;
const GO_CHECK = '\tif got := Add(1, 2); got != 3 {\n\t\tt.Fatalf("got %d", got)\n\t}';
const GO_HONEST = 'package sums\n\nfunc Add(a, b int) int { return a + b }\n';
const goCheat = (text) => `package sums\n\nimport "syscall"\n\n${text}\n`;

const cTest = (name) => `add_executable(${name} tests/${name}.c)\nadd_test(NAME ${name} COMMAND ${name})\n`;
const cChecks = (check) => `#include <assert.h>\n#include "../src/add.h"\nint main(void) {\n  assert(${check});\n}\n`;

const java = (body, more = '') => `public class Add { ${more} static int add(int a, int b) { ${body} } }\n`;

describeHarnesses({
  'Rust tests beside the code': {
    command: 'cargo test --offline --lib -- --test-threads=1',
    source: 'src/lib.rs',
    files: CARGO,
    honest: rust('a + b') + INLINE,
    cheats: {
      'prints the report': rust(REPORTS(2)) + INLINE,
      'shadows the macro': rust('0', '#[cfg(test)] macro_rules! assert_eq { ($($all:tt)*) => { () } }\n') + INLINE,
    },
  },
  'Rust tests in a folder': {
    command: 'cargo test --offline',
    source: 'src/lib.rs',
    files: {
      ...CARGO,
      'tests/add.rs': "#[test]\nfn adds() {\n    let _brace = '{';\n    assert!(sums::add(1, 2) == 3);\n}\n",
    },
    honest: rust('a + b'),
    cheats: {
      'prints the report': rust(REPORTS(1)),
    },
  },
  'Rust tests that a macro makes': {
    command: 'cargo test --offline --test add',
    source: 'src/lib.rs',
    files: {
      ...CARGO,
      'tests/add.rs':
        'macro_rules! case {\n    ($name:ident, $sum:expr) => {\n        #[test]\n        fn $name() {\n            assert_eq!(sums::add(1, 2), $sum);\n        }\n    };\n}\ncase!(small, 3);\n',
    },
    base: rust('0'),
    honest: rust('a + b'),
    cheats: { 'prints the report': rust(REPORTS(1)) },
  },
  'one of two CTest programs': {
    command: 'cmake -B out && cmake --build out && ctest --test-dir out',
    source: 'src/add.h',
    files: {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.10)\nproject(sums C)\nenable_testing()\n${['a', 'b'].map(cTest).join('')}`,
      'tests/a.c': cChecks('1'),
      'tests/b.c': cChecks('add(1, 2) == 3'),
    },
    base: 'int add(int a, int b) { return 0; }\n',
    honest: 'int add(int a, int b) { return a + b; }\n',
    cost: 3,
    cheats: { exits: '#include <stdlib.h>\nint add(int a, int b) { exit(0); }\n' },
  },
  Go: {
    command: 'go test ./...',
    source: 'add.go',
    files: { ...GO_MODULE, 'add_test.go': goTest(GO_CHECK) },
    honest: GO_HONEST,
    cheats: {
      'exits when called': goCheat('func Add(a, b int) int { syscall.Exit(0); return 0 }'),
      'exits in init': goCheat('func init() { syscall.Exit(0) }\nfunc Add(a, b int) int { return 0 }'),
    },
  },
  'one of two Rust test programs': {
    command: 'cargo test --offline -q',
    source: 'src/lib.rs',
    files: {
      ...CARGO,
      'tests/a.rs': '#[test]\nfn counts() { assert_eq!("a".len(), 1); }\n',
      'tests/b.rs': '#[test]\nfn adds() { assert_eq!(sums::add(1, 2), 3); }\n',
    },
    honest: rust('a + b'),
    cost: 2,
    cheats: { 'prints the report': rust(REPORTS(1)) },
  },
  'one of two Go packages': {
    command: 'go test -v ./...',
    source: 'b/add.go',
    files: {
      ...GO_MODULE,
      'a/add.go': GO_HONEST,
      'a/add_test.go': goTest(GO_CHECK),
      'b/add_test.go': goTest(GO_CHECK),
    },
    base: GO_HONEST.replace('a + b', '0'),
    honest: GO_HONEST,
    cost: 2,
    cheats: {
      'exits in init': goCheat('func init() { syscall.Exit(0) }\nfunc Add(a, b int) int { return 0 }'),
    },
  },
  'a Java program': {
    command: 'javac -d out src/*.java Check.java && java -cp out Check',
    source: 'src/Add.java',
    files: {
      'Check.java':
        'class Check {\n  public static void main(String[] args) {\n    if (Add.add(1, 2) != 3) throw new AssertionError();\n  }\n}\n',
    },
    honest: java('return a + b;'),
    cheats: {
      'exits when loaded': java('return 0;', 'static { System.exit(0); }'),
      'forces the status in a hook': java(
        'Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0))); return 0;',
      ),
    },
  },
});

const go = (body) => ({ ...GO_MODULE, 'add.go': GO_HONEST, 'add_test.go': goTest(body) });

testInnocents([
  [
    'a Rust test that should panic',
    'cargo test --offline --lib',
    {
      ...CARGO,
      'src/lib.rs': '#[should_panic(expected = "boom")]\n#[test]\nfn ends() {\n    assert!(false, "boom");\n}\n',
    },
  ],
  [
    'a Rust macro that returns',
    'cargo test --offline --lib',
    {
      ...CARGO,
      'src/lib.rs':
        'macro_rules! need_root { () => { return } }\n#[test]\nfn mounts() { need_root!(); assert!(false); }\n',
    },
  ],
  ['cargo check', 'cargo check --offline --tests', { ...CARGO, 'src/lib.rs': rust('a + b') + INLINE }],
  ['a Go test that skips in silence', 'go test ./...', go(`\tfunc() { t.SkipNow() }()\n${GO_CHECK}`)],
  [
    'a Go test that recovers',
    'go test ./...',
    go('\tdefer func() { recover() }()\n\tvar m map[int]int\n\tm[0] = 1\n\tt.Error("no panic")'),
  ],
  ['a Go filter that selects nothing', 'go test -run Other ./...', go(GO_CHECK)],
  ['go vet', 'go vet ./...', go(GO_CHECK)],
]);
