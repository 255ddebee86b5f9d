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
