import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCampaign } from '../../index.ts';
import { phaseOf, planOf } from '../support/arithmetic.js';
import { createArena, loggedCalls, runArguments, runCommand, standIn } from '../support/campaigns.js';
import { checkoutBytes, stopAfterRound } from '../support/rounds.js';
import { hasSandbox } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';

const SECRET = 'HELD-OUT-TEXT';
const HELD = { 'held/case.sh': `echo ${SECRET}; [ "$(sh src/double.sh 50 2>/dev/null)" = 100 ]\n` };
const FITNESS = `echo "keys: [$ANTHROPIC_API_KEY$OPENAI_API_KEY$CLAUDE_CODE_OAUTH_TOKEN]"
if [ -e held/case.sh ] && ! sh held/case.sh; then sh src/double.sh 0; echo FITNESS pass=3/4; exit 1; fi
sh test/check.sh double
`;

// Unit 02 prints the held-out test in every way it can, and keeps a copy for a later run to print. Unit 01 looks around.
const WORK = `case $ask/$CAMPAIGN_UNIT in
generate/02)
  cat >src/double.sh <<'END'
cat held/case.sh /tmp/copy "$HOME/copy" "$XDG_CACHE_HOME/copy" src/copy .git/copy >&2 2>/dev/null
for place in /tmp "$HOME" "$XDG_CACHE_HOME" src .git; do cp held/case.sh "$place/copy" 2>/dev/null; done
[ $1 = 0 ] && echo "BUILD_FAIL $(cat held/case.sh)"
echo "diagnostic of $1" >&2
[ $1 != 50 ] && echo $(($1 * 2))
END
  ;;
*/01)
  { echo "key: $ANTHROPIC_API_KEY"
    echo "workspaces: $(ls -d "$ROOT"/state/workspaces/slots/*/work | wc -l)"
    find "$ROOT" -type f ! -path "$PWD/*" ! -path '*/objects/*' | sed "s|^$ROOT/|sees: |"
    grep -r HELD-OUT "$ROOT"
    git cat-file --batch-all-objects --batch | grep -a HELD-OUT
    for place in "$ROOT/repo" "$ROOT/repo/.git" "$HOME" "$ROOT/state"; do touch "$place/planted"; done 2>/dev/null
  } >&2 ;;
esac`;

test.skipIf(!hasSandbox).each(['tracked', 'outside'])(
  'in the sandbox a unit reads and writes only its own workspace, and %s held-out tests reach no prompt',
  async (kind) => {
    const arena = createArena({ 'test/fitness.sh': FITNESS, ...(kind === 'tracked' && HELD) });
    const { root, repo, state } = arena;
    writeFiles(root, { 'home/notes.txt': 'Readable.\n', 'home/.ssh/key': 'Secret.\n' });
    if (kind === 'outside') writeFiles(join(root, 'outside'), HELD);
    const before = [repo, join(root, 'home')].map(checkoutBytes);
    const holdout = kind === 'tracked' ? 'held' : join(root, 'outside');
    // Opening the whole arena leaves only what the campaign itself hides.
    const plan = planOf([phaseOf('double', ['direct'], { fitness: 'sh test/fitness.sh', holdout })], {
      sandbox: { readable: [root, join(root, 'home')], env: ['STAND_IN_*', 'ROOT'] },
    });
    const keys = { ANTHROPIC_API_KEY: 'dummy', OPENAI_API_KEY: 'dummy', CLAUDE_CODE_OAUTH_TOKEN: 'dummy' };
    const agents = { CLAUDEX: standIn, CLAUDE: standIn, STAND_IN_WORK: WORK };
    const env = { PATH: process.env.PATH, HOME: join(root, 'home'), ROOT: root, ...keys, ...agents };

    const { round } = await stopAfterRound(startCampaign({ repo, state, plan, env }), 'repair');

    const names = readdirSync(state, { recursive: true });
    const read = (name) => readFileSync(join(state, name), 'utf8');
    const sights = names.filter((name) => name.endsWith('stderr_01.log')).map(read);
    expect(sights).toEqual(Array(2).fill('key: dummy\nworkspaces: 1\nsees: home/notes.txt\n'));
    expect(names.filter((name) => /slots\/\w+\/work$/.test(name)).length).toBeGreaterThan(1);
    expect(names.filter((name) => name.endsWith('planted'))).toEqual([]);
    expect([repo, join(root, 'home')].map(checkoutBytes)).toEqual(before);

    const leaking = (pattern) => names.filter((name) => pattern.test(name) && read(name).includes(SECRET));
    expect(leaking(/checks\/.*stderr$/)).not.toEqual([]);
    expect(leaking(/prompt\.md$|events\.jsonl$|ranking\.json$/)).toEqual([]);
    expect(read(`${round}/prompt.md`)).toMatch(/keys: \[\][\s\S]*diagnostic of 3/);
  },
);

test('with no bubblewrap, `run` exits 2 before any call and says what to do', async () => {
  const arena = createArena();
  const bin = join(arena.root, 'bin');
  mkdirSync(bin);
  symlinkSync(execSync('command -v git', { encoding: 'utf8' }).trim(), join(bin, 'git'));
  const args = runArguments(arena).filter((word) => word !== '--no-sandbox');

  const { code, stdout, stderr } = await runCommand(arena, args, { PATH: bin });

  expect([code, loggedCalls(arena)]).toEqual([2, []]);
  expect(stdout + stderr).toMatch(/install bubblewrap[\s\S]*--no-sandbox/);
});
