import { spawnSync } from 'node:child_process';
import { afterAll, expect, test } from 'vitest';
import { cannotRun, failAlike } from '../../../machines/reviews/reproducers.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const cwd = scratchFolder(afterAll);
writeFiles(cwd, {
  'notes.txt': 'text\n',
  'reads.js': "require('node:fs').readFileSync('settings.json');\n",
  'needs.js': "require('./gone.js');\n",
  'typo.js': 'let let;\n',
});

function run(script) {
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script], { cwd, encoding: 'utf8' });
  expect(status).not.toBe(0);
  return { outcome: 'exited', exitCode: status, output: { stdout, stderr } };
}

test.each([
  './my-scratch.sh',
  './notes.txt',
  'sh /tmp/no-such-folder/scratch.sh',
  'bash scratch.sh',
  'node scratch.js',
  'python3 scratch.py',
  'python3 -c "import no_such_helper"',
  'node -e "require(\'./helper.js\')"',
  'node -e "let let"',
  'python3 -c "def"',
  'if true; then',
  '[ "$(no-such-program)" = 1 ]',
  'grep -q x scratch.log',
  'cd /no/such/copy || exit 1',
  'echo "def f(" > repro.py; python3 repro.py',
  'echo "let let" > "./repro.js"; node repro.js',
])('%s cannot run', (script) => {
  expect(cannotRun(script, run(script))).toBe(true);
});

test.each([
  'exit 1',
  'grep -q other notes.txt',
  'test -f missing.txt',
  'node reads.js',
  'node needs.js',
  'node typo.js',
  'node -e "JSON.parse(\'{\')"',
  'python3 -c "assert 1 == 2"',
  'echo "key not found" >&2; exit 1',
  'echo "Ran at $(date +%N) in $(mktemp -u)"; exit 3',
])('%s runs, and fails the same way twice', (script) => {
  expect([cannotRun(script, run(script)), failAlike(run(script), run(script))]).toEqual([false, true]);
});

test('another exit code, or other last words, is another way to fail', () => {
  expect(failAlike(run('exit 1'), run('exit 2'))).toBe(false);
  expect(failAlike(run('echo too slow; exit 1'), run('echo wrong sum; exit 1'))).toBe(false);
});
