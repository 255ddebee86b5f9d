import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, createTestClock, runScripted, solving, startScripted, until } from '../support/campaigns.js';

const never = () => new Promise(() => {});
const reportOf = ({ state }, { report }) => readFileSync(join(state, report), 'utf8');

test('of six lineages at most four are active, and nothing of one squad reaches another', async () => {
  const arena = createArena();
  const lineages = ['aardvark', 'bison', 'capybara', 'dugong', 'echidna', 'fossa'];
  const leaks = [];
  const script = ({ round, lineage, unit, prompt, cwd, question }) => {
    // Units 01 and 10 also search their files, and every object that Git can reach from them.
    const seen =
      lineage && (unit === '01' || unit === '10')
        ? execFileSync('sh', ['-c', 'grep -ra "" . ; git cat-file --batch-all-objects --batch'], {
            cwd,
            encoding: 'latin1',
          })
        : '';
    if (lineage) leaks.push(...lineages.filter((other) => other !== lineage && (prompt + seen).includes(other)));
    if (question === 'brief') return { answer: { guidance: `Guidance for ${lineage}.` } };
    if (round === 'generate') return { files: { ...solution('double', lineage), [`${lineage}.note`]: lineage } };
  };

  const { status, events } = await runScripted(arena, script, { plan: planOf([phaseOf('double', lineages)]) });

  expect(status).toBe('complete');
  expect(leaks).toEqual([]);
  let active = 0;
  const counts = events.map(({ type }) => (active += { 'squad.started': 1, 'squad.ended': -1 }[type] ?? 0));
  expect(Math.max(...counts)).toBe(4);
  const types = events.map(({ type, purpose }) => purpose ?? type);
  expect(types.filter((type) => type === 'squad.ended')).toHaveLength(6);
  expect(types.lastIndexOf('squad.ended')).toBeLessThan(types.indexOf('retest'));
});

test('a squad scouts, repairs from its best candidate, mends its gate, overrides the ranking, integrates and reports it all', async () => {
  const arena = createArena();
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'] })]);
  let repairs = 0;
  const script = ({ round, question, unit, prompt, cwd, schema }) => {
    if (question === 'brief')
      return {
        answer: prompt.includes('keep echoes') ? { guidance: 'Copy keep.' } : { recon: 'How are scripts written?' },
      };
    if (round === 'recon')
      return { answer: { facts: [{ path: 'src/keep.sh', line: 1, fact: 'keep echoes its argument' }] } };
    if (round === 'generate' && unit === '02')
      return { answer: { outcome: 'impossible', summary: 'Shells cannot <b>multiply</b>.' } };
    if (round === 'generate')
      return {
        files: { 'src/double.sh': unit === '05' ? 'echo 2\n' : 'echo 9\n' },
        tokens: unit === '05' ? 210_000 : 10,
      };
    if (question === 'diagnosis') repairs++;
    if (round === 'repair' && repairs === 1) {
      expect(readFileSync(join(cwd, 'src/double.sh'), 'utf8')).toBe('echo 2\n');
      return { files: { ...solution('double', `variant ${unit % 2}`), 'src/keep.sh': 'echo broken\n' } };
    }
    if (question === 'selection')
      return { answer: { winner: schema.properties.winner.enum[1], integration: 'Take the comment of the other.' } };
    if (round === 'integrate') return { files: { 'src/keep.sh': 'echo broken again\n' } };
    if (round === 'repair')
      return { files: { ...solution('double', `variant ${unit % 2}`), 'src/keep.sh': 'echo $1\n' } };
  };

  const { status, turns, eventsOf } = await runScripted(arena, script, { plan });

  expect(status).toBe('complete');
  expect(eventsOf('round.started').map(({ kind }) => kind)).toEqual([
    'recon',
    'generate',
    'repair',
    'repair',
    'judge',
    'integrate',
    'refute',
    'advise',
  ]);
  const prompts = (name) =>
    turns.filter(({ round, question }) => (round ?? question) === name).map(({ prompt }) => prompt);
  expect(prompts('generate')[0]).toMatch(
    /Copy keep[\s\S]*sh test\/check.sh double[\s\S]*3 tests[\s\S]*CAMPAIGN_WARNING_PATH/,
  );
  expect(prompts('diagnosis')[0]).toContain('Shells cannot');
  expect(prompts('repair')[0]).toContain('double of 2 gave 2');
  expect(prompts('repair')[10]).toContain('keep of 1 gave broken');
  expect(prompts('judge')[0]).not.toMatch(/unit \d\d|\bsol\b|luna/i);
  expect(prompts('integrate')[0]).toContain('Take the comment of the other.');
  expect(arena.show('src/double.sh')).toContain('variant');
  const report = reportOf(arena, eventsOf('squad.ended')[0]);
  for (const text of [
    'complete',
    'overrode',
    'passed 200k tokens',
    'cannot \\<b\\>multiply',
    'recon, 10 units',
    'src/double.sh',
  ])
    expect(report).toContain(text);
});

test('an SL can declare its squad blocked, and the report then lists what is missing', async () => {
  const arena = createArena();
  const script = ({ round, question }) => {
    if (round === 'generate')
      return { answer: { outcome: 'impossible', summary: 'The tests contradict the objective.' } };
    if (question === 'diagnosis') return { answer: { decision: 'blocked', guidance: 'They do.' } };
  };

  const { status, turns, eventsOf } = await runScripted(arena, script, { plan: planOf() });

  expect(status).toBe('deferred');
  expect(turns.filter(({ role }) => role === 'unit')).toHaveLength(10);
  expect(reportOf(arena, eventsOf('squad.ended')[0])).toMatch(
    /: blocked[\s\S]*lacks a green candidate.*refutation round.*green local gate/,
  );
});

test.each([
  ['250k tokens', () => ({ tokens: 250_000 })],
  ['40 minutes', (clock) => clock.advance(40 * 60_000)],
])('at %s an SL hands over, and a fresh one goes on at the same step', async (_, spend) => {
  const clock = createTestClock();
  const script = (turn) => (turn.question === 'brief' ? spend(clock) : solving(turn));

  const { status, events, eventsOf } = await runScripted(createArena(), script, { plan: planOf(), ports: { clock } });

  expect(status).toBe('complete');
  expect(eventsOf('squad.ended').map((event) => [event.status, event.place.generation])).toEqual([
    ['handed-over', 0],
    ['complete', 0],
  ]);
  const afterHandOver = events.slice(events.findIndex(({ type }) => type === 'squad.ended'));
  expect(afterHandOver.filter(({ type }) => type === 'squad.step').map(({ step }) => step)).toEqual([
    'refute',
    'report',
  ]);
  expect(eventsOf('round.started').map(({ kind }) => kind)).toEqual(['generate', 'refute', 'advise']);
});

test('the user can cull a squad, and the commander culls one that has stalled', async () => {
  const arena = createArena();
  const clock = createTestClock();
  const script = (turn) =>
    turn.lineage === 'stalled' || (turn.lineage === 'unwanted' && turn.round) ? never() : solving(turn);
  const { run, turns } = startScripted(arena, script, {
    plan: planOf([phaseOf('double', ['stalled', 'unwanted', 'sound'])]),
    ports: { clock },
  });
  const endings = {};
  const reading = (async () => {
    for await (const event of run.events)
      if (event.type === 'squad.ended') endings[event.place.lineage] = `${event.status}: ${event.reason}`;
  })();

  await until(() => endings.sound && turns.filter(({ lineage }) => lineage === 'unwanted').length === 11);
  run.cull('unwanted');
  await until(() => endings.unwanted);
  await until(() => endings.stalled ?? clock.advance(30 * 60_000));
  await reading;

  expect((await run.result).status).toBe('complete');
  expect(endings).toMatchObject({
    unwanted: 'culled: The user culled it.',
    stalled: expect.stringMatching(/^culled: It was silent/),
  });
  expect(
    turns.filter(({ lineage, round }) => lineage === 'unwanted' && round).every(({ signal }) => signal.aborted),
  ).toBe(true);
});

test('a synthesis replaces the chosen finalist, and goes to the advisors before it is committed', async () => {
  const arena = createArena();
  const script = ({ round, question, lineage }) => {
    if (round === 'generate') return { files: solution('double', `from ${lineage}`) };
    if (question === 'choice') return { answer: { synthesis: 'Join both comments.' } };
    if (round === 'integrate') return { files: solution('double', 'from both') };
  };

  const { turns, eventsOf } = await runScripted(arena, script, {
    plan: planOf([phaseOf('double', ['left', 'right'])]),
  });

  expect(arena.show('src/double.sh')).toContain('from both');
  expect(turns.find(({ round }) => round === 'integrate').prompt).toMatch(/Join both comments[\s\S]*from right/);
  expect(
    eventsOf('round.started')
      .slice(-3)
      .map(({ kind, place }) => [kind, place.phase]),
  ).toEqual([
    ['integrate', 'double'],
    ['advise', 'double'],
    ['advise', undefined],
  ]);
});

test('a phase whose only lineage was culled starts it over at resume', async () => {
  const arena = createArena();
  const { run, turns } = startScripted(arena, (turn) => (turn.unit === '10' ? never() : solving(turn)), {
    plan: planOf(),
  });
  await until(() => turns.length === 11);
  run.cull('direct');

  expect((await run.result).status).toBe('not-achieved');
  expect((await runScripted(arena, solving, {})).status).toBe('complete');
});
