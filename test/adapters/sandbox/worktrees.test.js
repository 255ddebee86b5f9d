import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.js';
import { createRepository, git } from '../../support/scratch.js';
import { scratchSandbox } from './harness.js';

function withRepository() {
  const sandbox = scratchSandbox();
  const at = (name) => join(sandbox.root, 'trees', name);
  createRepository({ 'tests/held/case': 'HELD-OUT', plain: 'PLAIN' }, at('main'));
  const add = (name) => git(at('main'), 'worktree', 'add', '-q', '--detach', at(name));
  async function found(checkout, readable) {
    const hidden = [sandbox.state, at(checkout), at('main/.git'), at(`${checkout}/tests/held`)];
    const { stdout } = await sandbox.run('cd "$ROOT/trees"; grep -rE "HELD-OUT|PLAIN" *', {
      hidden,
      readable: readable.map(at),
    });
    return stdout.split('\n').filter(Boolean).sort();
  }
  return { at, add, found };
}

describe.skipIf(!hasSandbox)('held-out tests are hidden', () => {
  test('in a worktree whose parent is listed, also one that was added since the last job', async () => {
    const { at, add, found } = withRepository();
    writeFileSync(at('note'), 'PLAIN');
    add('second');
    expect(await found('main', ['.'])).toEqual(['note:PLAIN']);
    add('with space');
    expect(await found('main', ['.'])).toEqual(['note:PLAIN']);
  });

  test('in a worktree that is listed itself, or lies in one that is', async () => {
    const { add, found } = withRepository();
    add('second');
    add('main/inner');
    expect(await found('main', ['second', 'main'])).toEqual(['main/plain:PLAIN', 'second/plain:PLAIN']);
  });

  test('in the main worktree, when the checkout is a linked one', async () => {
    const { add, found } = withRepository();
    add('second');
    expect(await found('second', ['.', 'main', 'main/tests'])).toEqual(['main/plain:PLAIN']);
  });

  test('in a worktree that Git records by a relative path', async () => {
    const { at, add, found } = withRepository();
    add('second');
    writeFileSync(at('main/.git/worktrees/second/gitdir'), '../../../../second/.git\n');
    expect(await found('main', ['second'])).toEqual(['second/plain:PLAIN']);
  });
});
