import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loggedCalls, standIn, until } from '../support/campaigns.js';
import { isAlive } from '../support/processes.js';
import { BASH, byUnit, createCaller, hasPowerShell, POWERSHELL, UNITS } from './runner.js';

const IGNORED = 'SOL LUNA FLEET ALLOW_SMALLER_FLEET SOL_MODEL SOL_EFFORT LUNA_MODEL LUNA_EFFORT'.split(' ');
const GREEN = 'echo FITNESS pass=2/2 metric=1';

test('a round launches the fixed fleet with no probe, and leaves every promised file', async () => {
  const caller = createCaller();
  mkdirSync(caller.path('home/.local/bin'), { recursive: true });
  symlinkSync(standIn, caller.path('home/.local/bin/claudex'));
  mkdirSync(caller.path('bin'));
  symlinkSync(process.execPath, caller.path('bin/node'));

  const { code, lastLine } = await caller.run({
    ...Object.fromEntries(IGNORED.map((name) => [name, '1'])),
    CLAUDEX: undefined,
    HOME: caller.path('home'),
    PATH: `${caller.path('bin')}:/usr/bin:/bin`,
    FITNESS_CMD: 'pwd >>fitness.log; sh "$1"',
    STAND_IN_WORK: byUnit({
      '01': `put '${GREEN}' '# longer'; pwd >unit-folder; echo noise >&2; text=Written.`,
      '02': `await "$round/result_01.tsv"; put '${GREEN}'`,
      '03': `put 'echo FITNESS pass=2/2 bytes=9 reduction=0.5'`,
      '04': `put 'echo FITNESS pass=1/2 metric=99; exit 1'`,
      '05': `text='\`\`\`sh\\necho BUILD_FAIL\\n\`\`\`'`,
      '06': `echo 'echo CRASH'; exit`,
      '07': `put 'echo TIMEOUT'`,
      '08': `text=''`,
      '09': 'exit 9',
      10: `put 'echo FITNESS pass=2/2'`,
    }),
  });

  expect([code, lastLine]).toEqual([0, expect.stringMatching(/^PROVISIONAL_WINNER=02\b/)]);
  expect(caller.rows()).toEqual([
    '01 pass=2/2 metric=1 2L',
    '02 pass=2/2 metric=1 1L',
    '03 pass=2/2 metric=0.5 1L',
    '04 pass=1/2 metric=99 1L',
    '05 BUILD_FAIL metric=NA 1L',
    '06 CRASH metric=NA 1L',
    '07 TIMEOUT metric=NA 1L',
    '08 NO_OUTPUT metric=NA 0L',
    '09 CRASH metric=NA 0L',
    '10 pass=2/2 metric=NA 1L',
  ]);
  const kept = (name) => caller.read(`work/round/${name}`);
  expect(kept('result_01.tsv')).toBe('01\tpass=2/2\tmetric=1\t2L\n');
  expect(UNITS.map((unit) => kept(`result_${unit}.tsv`)).join('')).toBe(kept('results.tsv'));
  expect(caller.read('work/champion_round.rs')).toBe(`${GREEN}\n`);
  expect([kept('cand_05.rs'), kept('cand_06.rs')]).toEqual(['echo BUILD_FAIL\n', 'echo CRASH\n']);
  expect([kept('response_01.txt'), kept('stderr_01.log')]).toEqual(['Written.', 'noise\n']);
  expect(kept('first_sol_pass')).toMatch(/^\d{10}\t0[13]\n$/);
  const names = readdirSync(caller.path('work/round'));
  expect(names.filter((name) => /^(response|stderr)_/.test(name))).toHaveLength(20);
  expect(names.filter((name) => /^(warning|group_events)/.test(name))).toEqual([]);
  expect(new Set([caller.read('unit-folder'), caller.read('fitness.log')].join('').trim().split('\n'))).toEqual(
    new Set([caller.root]),
  );
  expect(
    loggedCalls(caller)
      .map(({ unit, model, effort }) => `${unit} ${model} ${effort}`)
      .sort(),
  ).toEqual(UNITS.map((unit) => `${unit} ${unit <= '04' ? 'gpt-5.6-sol high' : 'gpt-5.6-luna xhigh'}`));
});

test("a Sol's pass brings the warning and then the cull, which leaves nothing alive", async () => {
  const caller = createCaller();
  const others = UNITS.slice(1, 5).map((unit) => `await "$round/result_${unit}.tsv"`);
  const { code, lastLine } = await caller.run({
    CAMPAIGN_TEST_MODE: '1',
    TEST_SOL_PASS_WARNING: '0.1',
    TEST_SOL_PASS_GRACE: '1',
    STAND_IN_WORK: byUnit({
      '01': `${others.join('; ')}; await stubborn; await escaped; ls "$round" >before; put '${GREEN}'`,
      '02|03|04': `put 'echo FITNESS pass=1/2'`,
      '05': `put 'echo FITNESS pass=2/2 metric=2'`,
      '06': `put '${GREEN}'; trap '' TERM; echo $$ >stubborn; while :; do sleep 1; done`,
      '07': `setsid sh -c 'echo $$ >escaped; exec sleep 600' & sleep 600`,
      '08': 'await "$CAMPAIGN_WARNING_PATH"; sleep 600',
      '*': 'sleep 600',
    }),
  });

  expect([code, lastLine]).toEqual([0, expect.stringMatching(/^PROVISIONAL_WINNER=05\b/)]);
  expect(caller.read('before')).not.toContain('first_sol_pass');
  expect(caller.read('work/round/first_sol_pass')).toMatch(/^\d{10}\t01\n$/);
  expect(caller.read('work/round/group_events.tsv')).toMatch(/^\d{10}\tSOL_PASS_ONE_MINUTE_WARNING\t[^\t\n]+\n$/);
  for (const unit of UNITS) expect(caller.read(`work/round/warning_${unit}.txt`)).toMatch(/one minute/i);
  expect(caller.rows().slice(5)).toEqual(UNITS.slice(5).map((unit) => `${unit} CULLED metric=NA 0L`));
  const pids = [caller.read('stubborn'), caller.read('escaped'), ...loggedCalls(caller).map(({ pid }) => pid)];
  expect(pids.map(Number).filter(isAlive)).toEqual([]);
});

test('both timeouts end what hangs, and a round with no champion exits 1', async () => {
  const caller = createCaller();
  const hanging = byUnit({ '*': 'sleep 600' });
  const slow = byUnit({ '*': `put 'sleep 600; ${GREEN}'` });
  const ended = await Promise.all([
    caller.run({ NAME: 'units', ROUND_TIMEOUT: '0.3', STAND_IN_WORK: hanging }),
    caller.run({ NAME: 'fitness', FITNESS_TIMEOUT: '0.3', STAND_IN_WORK: slow }),
  ]);

  expect(ended.map(({ code }) => code)).toEqual([1, 1]);
  expect(caller.rows('units')).toEqual(UNITS.map((unit) => `${unit} TIMEOUT metric=NA 0L`));
  expect(caller.rows('fitness')).toEqual(UNITS.map((unit) => `${unit} TIMEOUT metric=NA 1L`));
  expect(readdirSync(caller.path('work'))).toEqual(['fitness', 'units']);
  expect(caller.has('work/units/first_sol_pass')).toBe(false);
});

test('a killed round resumes with no second call, and a finished one is moved aside with its champion', async () => {
  const caller = createCaller({ 'work/round/notes.txt': 'Mine.' });
  const env = {
    FITNESS_CMD: 'cat "$1" >>scored.log; sh "$1"',
    STAND_IN_WORK: byUnit({
      '01': `put '${GREEN}'`,
      '02': `await killed; put 'echo FITNESS pass=2/2 metric=2'`,
      '*': `await resumed; put 'echo FITNESS pass=0/2'`,
    }),
  };
  const first = caller.start(env);
  await until(() => caller.has('work/round/first_sol_pass') && loggedCalls(caller).length === 10);
  const second = await caller.run(env);
  expect([second.code, second.stderr]).toEqual([2, expect.stringContaining(`process ${first.child.pid}`)]);
  process.kill(-first.child.pid, 'SIGKILL');
  await first.ended;
  mkdirSync(caller.path('killed'));
  await until(() => loggedCalls(caller, 'end').length === 2);

  const resumed = caller.start(env);
  await until(() => caller.has('work/round/result_02.tsv'));
  mkdirSync(caller.path('resumed'));
  expect((await resumed.ended).lastLine).toMatch(/^PROVISIONAL_WINNER=02\b/);
  expect(loggedCalls(caller)).toHaveLength(10);
  expect(caller.read('scored.log').trim().split('\n')).toHaveLength(3);

  const rows = caller.rows();
  const later = await caller.run({ ...env, STAND_IN_WORK: byUnit({ '*': `put 'echo FITNESS pass=0/2'` }) });
  expect(later.code).toBe(1);
  expect(readdirSync(caller.path('work'))).toEqual(['round', 'round.earlier-1']);
  expect(caller.rows('round.earlier-1')).toEqual(rows);
  expect(caller.read('work/round.earlier-1/champion_round.rs')).toContain('metric=2');
  expect([caller.has('work/round/first_sol_pass'), caller.read('work/round/notes.txt')]).toEqual([false, 'Mine.']);
});

test('an unfinished round with another prompt is ended and kept, not resumed', async () => {
  const caller = createCaller({ 'other.txt': 'Write something else.' });
  const first = caller.start({ STAND_IN_WORK: byUnit({ '01': `put '${GREEN}'`, '*': 'sleep 600' }) });
  await until(() => caller.has('work/round/result_01.tsv') && loggedCalls(caller).length === 10);
  first.child.kill('SIGKILL');
  await first.ended;
  const orphans = loggedCalls(caller).map(({ pid }) => pid);

  const { code } = await caller.run({ PROMPT_FILE: 'other.txt', STAND_IN_WORK: `text=''` });

  expect(code).toBe(1);
  expect(orphans.filter(isAlive)).toEqual([]);
  expect(caller.read('work/round.earlier-1/cand_01.rs')).toBe(`${GREEN}\n`);
});

test('bad input exits 2 and names its cause, with no call made and the earlier champion in place', async () => {
  const caller = createCaller({
    'empty.txt': '\ufeff \r\n',
    'latin.txt': Buffer.from('one\ncafé', 'latin1'),
    'huge.txt': 'x'.repeat(2 ** 21 + 1),
    'work/champion_round.rs': 'earlier',
  });
  const cases = [
    [{ PROMPT_FILE: undefined, FITNESS_CMD: undefined, WORK: undefined }, /PROMPT_FILE, FITNESS_CMD and WORK/],
    [{ PROMPT_FILE: 'missing.txt' }, /missing.txt does not exist/],
    [{ PROMPT_FILE: 'empty.txt' }, /prompt is empty/],
    [{ PROMPT_FILE: 'latin.txt' }, /not UTF-8 text, from line 2/],
    [{ PROMPT_FILE: 'huge.txt' }, /larger than the limit/],
    [{ FITNESS_CMD: 'sh "$1' }, /FITNESS_CMD is not a valid snippet/],
    [{ NAME: '../up' }, /NAME/],
    [{ WORK: 'prompt.txt' }, /WORK/],
    [{ ROUND_TIMEOUT: 'soon' }, /ROUND_TIMEOUT/],
    [{ CLAUDEX: './missing' }, /CLAUDEX/],
    [{ TEST_SOL_PASS_GRACE: '1' }, /CAMPAIGN_TEST_MODE=1/],
  ];
  const ended = await Promise.all(cases.map(([env]) => caller.run(env)));

  expect(ended).toMatchObject(cases.map(([, cause]) => ({ code: 2, stderr: expect.stringMatching(cause) })));
  expect([loggedCalls(caller), caller.read('work/champion_round.rs')]).toEqual([[], 'earlier']);
});

test.each(['-h', '-help', '--help'])('%s lists the ignored settings under their heading', async (flag) => {
  const { code, stdout } = await createCaller().run({ WORK: undefined }, [...BASH, flag]);
  expect(code).toBe(0);
  expect(stdout.split('deprecated (ignored)\n')[1].split(/\s+/)).toEqual(expect.arrayContaining(IGNORED));
});

describe.skipIf(!hasPowerShell)('the PowerShell launcher', () => {
  test('runs a PowerShell snippet on $args[0], and refuses a green line with a failing exit', async () => {
    const caller = createCaller({ 'my fit.ps1': 'param($File)\r\n& sh $File\r\nexit $LASTEXITCODE\r\n' });
    const env = {
      NAME: 'p q',
      EXT: 'txt',
      FITNESS_CMD: `& './my fit.ps1' $args[0]`,
      STAND_IN_WORK: byUnit({ '07': `put '${GREEN}'`, '*': `put 'echo FITNESS pass=2/2 metric=9; exit 1'` }),
    };
    const { code, lastLine } = await caller.run(env, POWERSHELL);

    expect([code, lastLine]).toEqual([0, expect.stringMatching(/^PROVISIONAL_WINNER=07\b/)]);
    expect(caller.rows('p q')[0]).toBe('01 CRASH metric=NA 1L');
    expect(readFileSync(caller.path('work/champion_p q.txt'), 'utf8')).toBe(`${GREEN}\n`);
  });

  test('passes on the help and the exit code of bad input', async () => {
    const caller = createCaller();
    const ended = await Promise.all([caller.run({}, [...POWERSHELL, '-h']), caller.run({ WORK: '' }, POWERSHELL)]);
    expect(ended).toMatchObject([
      { code: 0, stdout: expect.stringContaining('deprecated (ignored)') },
      { code: 2, stderr: expect.stringContaining('WORK') },
    ]);
  });
});
