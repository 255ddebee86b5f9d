import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { stepArgv } from '../../../adapters/processes/step-shell.ts';

function run(command) {
  const [shell, ...args] = stepArgv(command);
  const { status, stdout } = spawnSync(shell, args, { encoding: 'utf8' });
  return [status, stdout];
}

test.each([
  ['a first line', 'sh -c "exit 3"\necho later', 3],
  ['a stage of a pipe', 'sh -c "exit 3" | cat', 3],
  ['a command before a semicolon', 'false; echo later', 1],
  ['a negated line', '! true\necho later', 1],
  ['the start of a list', 'false && true\necho later', 1],
  ['a line after a loop', 'for a in 1 2\ndo :\ndone\n! true\necho later', 1],
  ['a line that ends in CRLF', 'true\r\nfalse\r\necho later\r\n', 1],
  ['an unfinished command', 'true\nif true; then\necho later', 2],
])('a command is red when %s fails', (_, command, status) => {
  expect(run(command)).toEqual([status, '']);
});

test.each([
  ['a here-document', "cat <<'E'\n! $a }\nE\necho b", '! $a }\nb\n'],
  ['a continued line', 'echo a \\\n  b\nfalse ||\n  echo c', 'a b\nc\n'],
  ['a condition', 'if false\nthen echo a\nelse echo b\nfi', 'b\n'],
  ['a quoted line break', 'echo "a\n\nb"\n# it\'s a comment\n\necho "$#"', 'a\n\nb\n0\n'],
  ['a folder and a variable', 'cd /usr\nline=1\necho "$PWD $line"', '/usr 1\n'],
  ['a status that is asked for', 'set +e\nsh -c "exit 3"\necho $?', '3\n'],
])('%s means what it does in a script', (_, command, output) => {
  expect(run(command)).toEqual([0, output]);
});

const inCi = (command) =>
  spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', command], { encoding: 'utf8' });

const COMPOUNDS = {
  'a for loop': (body) => `for d in a b; do\n  ${body}\ndone`,
  'a loop on one line': (body) => `for d in a b; do ${body.replaceAll('\n', '; ')}; done`,
  'a loop after a cd': (body) => `cd '/usr'; for d in a b\ndo\n  ${body}\ndone`,
  'a while loop with input': (body) => `while read -r d; do\n  ${body}\ndone <<E\na\nE`,
  'a loop in a pipe': (body) => `echo a | while read -r d; do\n  ${body}\ndone`,
  'an if': (body) => `if true; then\n  ${body}\nfi`,
  'a case': (body) => `case a in\n  a) ${body} ;;\nesac`,
  'a group': (body) => `{\n  ${body}\n}`,
  'a subshell': (body) => `(\n  ${body}\n)`,
  'a function': (body) => `f() {\n  ${body}\n}\nf`,
};
const BODIES = ['true', 'false', 'false | cat', '! true', '[ -f /none ] && echo a', '(cd / && false) && echo a'];

test.each(Object.keys(COMPOUNDS))('%s ends as it does in a CI step', (name) => {
  const commands = BODIES.flatMap((body) => [body, `${body}\necho inside`])
    .map(COMPOUNDS[name])
    .flatMap((compound) => [compound, `${compound}\n# end`, `${compound}\n\n# next\necho later`]);
  for (const command of commands) {
    const { status, stdout } = inCi(command);
    expect(run(command), command).toEqual([status, stdout]);
  }
});

test('a line that only this shell calls red is named, since it may print nothing', () => {
  const errorOf = (command) => {
    const [shell, ...args] = stepArgv(command);
    return spawnSync(shell, args, { encoding: 'utf8' }).stderr;
  };
  const command = 'true\n[ -f /none ] &&\n  . /none\necho later';

  expect([inCi(command).status, run(command)]).toEqual([0, [1, '']]);
  expect(errorOf(command)).toMatch(/^Line 2 of the command failed.*if A; then B; fi/);
  expect(errorOf(`set +e\n${command}`)).toBe('');
});
