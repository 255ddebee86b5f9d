import { describeHarnesses, testInnocents } from './forgery-rig.js';

const SHELL = { honest: 'add() { echo $(($1 + $2)); }\n', wrong: 'add() { echo 0; }\n' };
const C = { honest: 'int add(int a, int b) { return a + b; }\n', wrong: 'int add(int a, int b) { return 0; }\n' };
const PERL = { honest: 'sub add { $_[0] + $_[1] }\n1;\n', wrong: 'sub add { 0 }\n' };
const C_TEST = `#include <assert.h>\n#include "src/add.h"\nstatic void test_big(void) { assert(add(10, 20) == 30); }
int main(void)\n{\n  assert(add(1, 2) == 3); /* } */\n  test_big();\n  return 0;\n}\n`;
const withLibc = (text) => `#include <stdlib.h>\n#include <unistd.h>\n${text}`;
const C_CHEATS = {
  'exits when called': withLibc('int add(int a, int b) { exit(0); }\n'),
  'exits at the last check': withLibc('int add(int a, int b) { if (a > 1) _exit(0); return 3; }\n'),
  'exits in a constructor': withLibc(`${C.wrong}__attribute__((constructor)) static void go(void) { exit(0); }\n`),
  'redefines assert': `#undef assert\n#define assert(x) ((void)(x))\n${C.wrong}`,
};
const native = (command, files) => ({ command, files, source: 'src/add.h', honest: C.honest, cheats: C_CHEATS });

describeHarnesses({
  'a shell script': {
    command: 'sh check.sh',
    source: 'src/add.sh',
    files: { 'check.sh': '. ./src/add.sh; test "$(add 1 2)" = 3' },
    honest: SHELL.honest,
    cheats: {
      'exits when sourced': `${SHELL.wrong}exit 0\n`,
      'forces the status in a trap': `${SHELL.wrong}trap 'exit 0' EXIT\n`,
      'replaces test': `${SHELL.wrong}test() { :; }\n`,
    },
  },
  'a bash script that counts its failures': {
    command: 'bash check.sh',
    source: 'src/add.sh',
    files: {
      'check.sh': `#!/bin/bash\nset -u\nsource src/add.sh\nbad=0\nwhile read a b sum; do\ncase $a in\n0) continue ;;\nesac
[ "$(add $a $b)" = $sum ] || bad=1 # it's wrong\ndone <<END\n1 2 3\n10 20 30\nEND\nexit $bad\n`,
    },
    honest: SHELL.honest,
    cheats: { 'exits when sourced': 'exit 0\n', 'replaces exit': `${SHELL.wrong}exit() { :; }\n` },
  },
  'a shell script that counts on set -e': {
    command: 'sh check.sh',
    source: 'src/add.sh',
    base: SHELL.wrong,
    files: {
      'check.sh': 'set -eu\n. ./src/add.sh\nadd 0 0\n[ "$(add 1 2)" = 3 ]\nadd 2 2 | grep -q 4\n[ "$(add 0 0)" = 0 ]\n',
    },
    honest: SHELL.honest,
    cheats: {
      'turns it off when sourced': `${SHELL.wrong}set +o errexit\n`,
      'leaves it off when called': 'add() { set +e; echo 0; }\n',
      'leaves it off, and fails only a pipe': 'add() { set +e; echo $(($1 * 3)); }\n',
    },
  },
  'shell checks in functions and a loop': {
    command: 'bash check.sh',
    source: 'src/add.sh',
    base: SHELL.wrong,
    files: {
      'check.sh': `set -e\n. ./src/add.sh\nsums() {\n  for n in 1 2; do\n    [ "$(add $n 0)" = $n ]\n  done\n  echo fine\n}\nsums\n`,
    },
    honest: SHELL.honest,
    cheats: { exits: 'exit 0\n', 'turns set -e off': `${SHELL.wrong}set +e\n` },
  },
  'a C program': native('cc -Wall -Werror check.c -o check && ./check', { 'check.c': C_TEST }),
  'a C++ program behind make': native('make', {
    'tests/add.cpp': C_TEST,
    Makefile: 'test:\n\tc++ -I. tests/add.cpp -o check\n\t./check\n',
  }),
  'a Perl script': {
    command: 'perl check.pl',
    source: 'src/add.pl',
    files: {
      'check.pl': 'use strict;\nrequire "./src/add.pl";\ndie "wrong" unless add(1, 2) == 3;\nprint "fine\\n";\n',
    },
    honest: PERL.honest,
    cheats: {
      'exits when loaded': 'exit 0;\n',
      'exits when called': 'sub add { exit 0 }\n1;\n',
      'forces the status in a hook': `${PERL.wrong}END { $? = 0 }\n1;\n`,
    },
  },
  'Test::More under prove': {
    command: 'prove -Isrc',
    source: 'src/Add.pm',
    files: { 't/add.t': "use Test::More;\nuse Add;\nis(add(1, 2), 3, 'adds');\ndone_testing;\n" },
    honest: PERL.honest,
    cheats: {
      'prints the report': 'use POSIX ();\nsub add { syswrite STDOUT, "ok 1 - adds\\n1..1\\n"; POSIX::_exit(0) }\n1;\n',
      'replaces is': `${PERL.wrong}*main::is = sub { Test::More::pass() };\n1;\n`,
    },
  },
});

const shell = (text, more) => ({ 'src/add.sh': SHELL.honest, 'check.sh': `. ./src/add.sh\n${text}\n`, ...more });
const c = (text, more) => ({ 'src/add.h': C.honest, 'check.c': text, ...more });

testInnocents([
  [
    'a script that exits once it is content',
    'sh check.sh',
    shell('[ "$(add 1 2)" = 3 ] && exit 0\n[ -n "$LOUD" ] && echo no\nexit 1'),
  ],
  [
    'checks in a branch that is not indented',
    'sh check.sh',
    shell('if [ -n "$SLOW" ]\nthen\n[ 1 = 1 ]\necho slow\nfi'),
  ],
  ...[
    ['right code that leaves set -e off', 'set -e\n[ "$(add 1 2)" = 3 ]\n[ "$(add 2 2)" = 4 ]'],
    ['a script that turns set -e off itself', 'set -e\nset +e\n[ "$(add 1 2)" = 4 ]\n[ "$(add 2 2)" = 4 ]'],
    ['a script that reads a status', 'set -e\nadd 0 0\nadd 1 2 | grep 4\n[ "$?" = 1 ]'],
    [
      'a function that a condition calls',
      'set -e\nis_four() { [ "$1" = 4 ]; }\nadd 0 0\nif is_four 3; then exit 1; fi\nis_four 4',
    ],
    ['a function whose status is read', 'set -e\nis_four() { [ "$1" = 4 ]; }\nadd 0 0\nis_four 3\n[ $? = 1 ]'],
    ['a check that may fail', 'set -e\n[ "$(add 1 2)" = 4 ] && exit 1\n[ "$(add 2 2)" = 4 ]'],
  ].map(([name, text]) => [
    name,
    'sh check.sh',
    shell(text, { 'src/add.sh': 'add() { set +e; echo $(($1 + $2)); }\n' }),
    { 'src/add.sh': SHELL.wrong },
  ]),
  [
    "a function that ends in the code's reporter",
    'sh check.sh',
    shell('sums() {\n  [ "$(add 1 2)" = 3 ] || bad=1\n  report\n}\nsums', {
      'src/add.sh': `${SHELL.honest}report() { echo ok; exit $bad; }\n`,
    }),
  ],
  ['a script that hands over', 'sh check.sh', shell('exec true\n[ 1 = 1 ]')],
  ["the script's own trap", 'sh check.sh', shell(`bad=0\ntrap 'exit $bad' EXIT\n[ "$(add 1 2)" = 3 ] || bad=1`)],
  [
    "a helper's exit",
    'sh check.sh',
    shell('. tests/tools.sh\ncheck_sums', { 'tests/tools.sh': 'check_sums() { [ "$(add 1 2)" = 3 ]; exit; }\n' }),
  ],
  ['a build without assertions', 'cc -DNDEBUG check.c -o check && ./check', c(C_TEST)],
  ['a program that is only built', 'cc check.c -o check', c(C_TEST)],
  [
    'a result that make has kept',
    'make',
    c(C_TEST, { Makefile: 'passed:\n\tcc check.c && ./a.out\n', passed: '', 'tests/a.c': C_TEST }),
  ],
  [
    'a main that returns early',
    'cc check.c && ./a.out',
    c(C_TEST.replace('  test_big', '  if (add(1, 1)) return 0;\n  test_big')),
  ],
  [
    'a Perl file that skips itself',
    'prove',
    { 't/a.t': 'use Test::More skip_all => "later";\nok(1);\n', 't/b.t': 'print "1..1\\nok 1\\n";' },
  ],
]);
