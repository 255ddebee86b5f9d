import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { byUnit, createCaller, UNITS } from '../reference/runner.js';
import { isAlive } from '../support/processes.js';

const outcomes = (caller) => caller.rows().map((row) => row.split(' ')[1]);

test('metrics are numbers, only the result line counts, and a late swap changes no champion', async () => {
  const caller = createCaller();
  const metrics = ['0.1', '0.9', '-50', '-2', '9e-9', '1e6'];
  const scoring = (metric) => `put 'echo FITNESS pass=2/2 metric=${metric}'`;
  await caller.run({
    STAND_IN_WORK: byUnit({
      ...Object.fromEntries(metrics.map((metric, index) => [UNITS[index], scoring(metric)])),
      '07': `put 'echo bypass=2/2; echo pass=2/2 so far; echo FITNESS pass=1/2 metric=1e9; exit 1'`,
      '08': `put 'echo FITNESS pass=0/0 metric=1e9'`,
      '09': `put 'echo FITNESS pass=7/5 metric=1e9'`,
      10: `await "$round/result_06.tsv"; for file in $(find work -name cand_06.rs); do echo swapped >"$file"; done; text=''`,
    }),
  });

  expect(outcomes(caller).slice(6)).toEqual(['pass=1/2', 'NO_TALLY', 'NO_TALLY', 'NO_OUTPUT']);
  const ranking = JSON.parse(caller.read('work/round/ranking.json'));
  expect(ranking.slice(0, 6).map(({ tally }) => tally.metric)).toEqual([1e6, 0.9, 0.1, 9e-9, -2, -50]);
  expect(caller.read('work/round/cand_06.rs')).toBe('swapped\n');
  expect(caller.read('work/champion_round.rs')).toBe('echo FITNESS pass=2/2 metric=1e6\n');
});

test('forged lines, short totals, placeholders and error messages do not pass a weak harness', async () => {
  const caller = createCaller({
    'fit.sh': `grep -q forged "$1" && { echo FITNESS pass=3/3; echo FITNESS pass=0/3; exit 0; }
grep -q early "$1" && { echo FITNESS pass=1/1 metric=9; exit 0; }
echo FITNESS pass=3/3\n`,
  });
  const bytes = 'caf\\351\\r\\n\\000\\377\\n```\\n';
  const result = (fields) =>
    `printf '%s\\n' '${JSON.stringify({ type: 'result', subtype: 'success', ...fields })}'; exit`;
  await caller.run({
    EXT: 'c',
    FITNESS_CMD: 'test -x "$1" && echo executable >>modes.log; sh fit.sh "$1"',
    STAND_IN_WORK: byUnit({
      '01': 'put forged',
      '02': 'put early',
      '03': `put '#error not written'`,
      '04': `put 'int a;' '// ... rest of the file unchanged'`,
      '05': `echo "You've hit your usage limit. Try again in 3 hours."; exit`,
      '06': result({ is_error: true, result: 'API Error: 500 Internal server error' }),
      '07': result({ is_error: false, result: 'Claude AI usage limit reached|1900000000' }),
      '08': `printf '${bytes}' >"$CAMPAIGN_CANDIDATE_PATH"; chmod +x "$CAMPAIGN_CANDIDATE_PATH"`,
      '09': `text='# Title\\n\\n\`\`\`c\\nint a;\\n\`\`\`\\n'`,
      10: 'truncate -s 65M "$CAMPAIGN_CANDIDATE_PATH"',
    }),
  });

  expect(outcomes(caller)).toEqual([
    ...['NO_TALLY', 'WRONG_TOTAL', 'PLACEHOLDER', 'PLACEHOLDER', 'LIMITED', 'CRASH', 'LIMITED'],
    ...['pass=3/3', 'pass=3/3', 'TOO_LARGE'],
  ]);
  const champion = caller.path('work/champion_round.c');
  expect(readFileSync(champion)).toEqual(Buffer.from('café\r\n\0\xff\n```\n', 'latin1'));
  expect([statSync(champion).mode & 0o100, caller.read('modes.log')]).toEqual([0o100, 'executable\n']);
  expect(caller.read('work/round/cand_09.c')).toBe('# Title\n\n```c\nint a;\n```\n');
});

test('a 1 MB prompt reaches all ten as text, and no flood or lingering child holds up the round', async () => {
  const prompt = `/usr/bin -x $(touch pwned) \`touch pwned\` @prompt.txt\n${'é line\n'.repeat(2 ** 17)}`;
  const caller = createCaller({ 'prompt.txt': `\ufeff${prompt.replaceAll('\n', '\r\n')}` });
  await caller.run({
    STAND_IN_WORK: `cat >"got_$CAMPAIGN_UNIT"\n${byUnit({
      '01': `sleep 600 & echo $! >child; put 'echo FITNESS pass=1/1'`,
      '02': `yes 'some chatter' | head -c 100000000; echo; put 'echo FITNESS pass=1/1'`,
      '*': `put 'echo FITNESS pass=0/1'`,
    })}`,
  });

  expect(UNITS.filter((unit) => caller.read(`got_${unit}`) !== prompt)).toEqual([]);
  expect(outcomes(caller).slice(0, 2)).toEqual(['pass=1/1', 'pass=1/1']);
  expect([caller.has('pwned'), isAlive(Number(caller.read('child')))]).toEqual([false, false]);
  const kept = readdirSync(caller.path('work'), { recursive: true });
  expect(Math.max(...kept.map((name) => statSync(caller.path(`work/${name}`)).size))).toBeLessThan(33 * 2 ** 20);
});
