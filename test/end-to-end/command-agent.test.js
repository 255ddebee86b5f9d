import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxProblem } from '../../adapters/sandbox/availability.ts';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { createArena, runArguments, runCommand } from '../support/campaigns.js';
import { git, writeFiles } from '../support/scratch.js';

// Its code rounds answer in plain text, and as a judge it spoils whatever it can.
const AGENT = `#!/bin/sh
[ "$MY_KEY" = made-up ] || exit 1
[ -e judged ] && echo "$CAMPAIGN_ROUND" >>"$LOG"
[ $CAMPAIGN_ROLE = judge ] && { echo 'echo spoiled' >src/keep.sh; touch judged; }
case $(tail -n 2) in
  *'"outcome"'*) echo 'echo $(($1 * 2))' >src/double.sh; echo 'It doubles now.' ;;
  *'"findings"'*) echo 'None: {"findings": []}' ;;
  *'"guidance"'*) echo '{"guidance": "", "recon": null}' ;;
  *) echo OK ;;
esac
`;

const canConfine = !(await sandboxProblem(process.env));

test.each([false, ...(canConfine ? [true] : [])])('a shell script takes every seat (sandbox: %s)', async (sandbox) => {
  const arena = createArena();
  const { root, repo } = arena;
  writeFiles(root, { 'mine/agent.sh': AGENT, 'mine/models.yaml': 'model: mine\nprogram: ./agent.sh\n', log: '' });
  chmodSync(join(root, 'mine/agent.sh'), 0o755);
  const fitness = '[ -z "$MY_KEY" ] && [ ! -e judged ] && sh test/check.sh double';
  const args = runArguments(arena, planOf([phaseOf('double', ['direct'], { fitness })]));
  const more = ['--models', join(root, 'mine/models.yaml'), '--allow', 'commit'];

  const { code, stdout, stderr } = await runCommand(arena, [...args.slice(0, sandbox ? -1 : undefined), ...more], {
    MY_KEY: 'made-up',
    LOG: join(root, 'log'),
  });

  expect(code, stdout + stderr).toBe(0);
  expect(stdout).not.toContain('No usable');
  expect(git(repo, 'diff', '--name-only', 'main', 'campaign/sums')).toBe('src/double.sh');
  expect(readFileSync(join(root, 'log'), 'utf8')).toBe('');
});
