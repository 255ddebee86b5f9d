import { describe, expect, test } from 'vitest';
import { defer } from '../../actors/host/deferred.ts';
import { createReport, dismissFinding, findingId, readEvents, readStatus } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, startScripted, until } from '../support/campaigns.js';

const needing = (mark, more) => ({
  title: `Lacks ${mark}`,
  detail: 'Wrong.',
  path: 'src/double.sh',
  line: 1,
  reproducer: `grep -q ${mark} src/double.sh`,
  ...more,
});
const reporting = (...findings) => ({ answer: { findings } });
const reworded = (mark) => needing(mark, { title: 'Other words', reproducer: `# Mine.\n${needing(mark).reproducer}` });
const never = () => defer().promise;
const asksOf = (turns) => [...new Set(turns.map(({ round, question }) => round ?? question))];
const findingOf = (arena, mark) => readStatus(arena).findings.find(({ title }) => title === `Lacks ${mark}`);
const dismiss = (arena, mark, reason) =>
  dismissFinding(findingId(findingOf(arena, mark).finding), { ...arena, reason });
const callsOf = (turns, kind) => turns.filter(({ round }) => round === kind);
const noRepairs = (limits, lineages) => ({
  plan: planOf([phaseOf('double', lineages)], { limits: { repairs: 0, ...limits } }),
});

/** Fleets solve the phase, and each other ask is answered by its entry, if it has one. */
const scriptOf = (byAsk) => (turn) =>
  byAsk[turn.round ?? turn.question]?.(turn) ??
  (turn.round === 'generate' ? { files: solution(turn.phase) } : undefined);

describe('a campaign that a finding has halted', () => {
  test.each([
    ['paused', {}],
    ['not-achieved', { generations: 1 }],
  ])('goes on from %s at a plain resume, and the advisors cannot raise it again', async (status, limits) => {
    const arena = createArena();
    const script = scriptOf({ refute: () => reporting(needing('WRONG')), advise: () => reporting(reworded('WRONG')) });
    const halted = await runScripted(arena, script, noRepairs(limits));
    const id = findingId(findingOf(arena, 'WRONG').finding);
    expect([halted.status, halted.message]).toEqual([status, expect.stringContaining(`"campaign dismiss ${id}"`)]);

    await dismiss(arena, 'WRONG', 'By <b>design</b>.');
    const again = await dismiss(arena, 'WRONG', 'Twice.');
    expect(again.findings).toMatchObject([{ outcome: 'rebutted', dismissal: 'By <b>design</b>.' }]);
    const resumed = await runScripted(arena, script);

    expect([resumed.status, asksOf(resumed.turns)]).toEqual(['complete', ['advise']]);
    expect(resumed.eventsOf('gate.ran').map(({ purpose }) => purpose)).toEqual(['local', 'retest', 'phase', 'final']);
    expect(resumed.eventsOf('finding.raised')).toEqual([]);
    expect(resumed.turns[0].prompt).toMatch(/## From the user.*Lacks WRONG.*By <b>design/s);
    expect(readEvents(arena).filter(({ by }) => by === 'user')).toHaveLength(1);
    const { markdown, html } = createReport(arena);
    expect(markdown).toMatch(new RegExp(`${id}.*dismissed by the user\\*\\* By \\\\<b`));
    expect(html).toMatch(new RegExp(`dismissed by the user.*${id}.*By &`, 's'));
    await expect(dismissFinding(id, arena)).rejects.toThrow(/complete.*campaign revise/);
  });

  test('stays halted while another stands, and one dismissal covers both lineages', async () => {
    const arena = createArena();
    const refute = ({ lineage }) => reporting(lineage === 'a' ? needing('ONE') : reworded('ONE'), needing('TWO'));
    const script = scriptOf({ refute });
    await runScripted(arena, script, noRepairs({ generations: 1 }, ['a', 'b']));

    const { findings } = await dismiss(arena, 'ONE');
    const halted = await runScripted(arena, script);
    await dismiss(arena, 'TWO');
    const resumed = await runScripted(arena, script);

    expect(findings.filter(({ outcome }) => !outcome).map(({ title }) => title)).toEqual(['Lacks TWO', 'Lacks TWO']);
    expect([halted.status, halted.turns]).toEqual(['not-achieved', []]);
    expect(halted.message).not.toContain('Lacks ONE');
    expect([resumed.status, asksOf(resumed.turns)]).toEqual(['complete', ['advise']]);
  });

  test("goes on when it was the advisors', also if the handle is asked before the run has opened", async () => {
    const arena = createArena();
    const script = scriptOf({ advise: () => reporting(needing('WRONG')) });
    const halted = await runScripted(arena, script, noRepairs());

    const { run, turns } = startScripted(arena, script);
    await run.dismiss(findingOf(arena, 'WRONG').finding);

    expect([halted.status, (await run.result).status, turns]).toEqual(['not-achieved', 'complete', []]);
  });
});

test.each([
  ['refute', 'repair'],
  ['refute', 'rulings'],
  ['advise', 'repair'],
])('a finding of the %s round that is dismissed during its %s calls that work off', async (review, ask) => {
  const arena = createArena();
  const script = scriptOf({ [review]: () => reporting(needing('WRONG')), [ask]: never });
  const { run, turns } = startScripted(arena, script, { plan: planOf() });
  await until(() => asksOf(turns).includes(ask));

  await dismiss(arena, 'WRONG');

  expect([(await run.result).status, arena.show('src/double.sh')]).toEqual(['complete', 'echo $(($1 * 2))']);
  expect(turns.filter(({ question }) => question === 'rulings')).toHaveLength(1);
  expect(createReport(arena).markdown.includes('called off')).toBe(ask === 'repair');
});

test('a repair that was stopped is not run again once its finding is dismissed', async () => {
  const arena = createArena();
  const script = scriptOf({ refute: () => reporting(needing('WRONG')), repair: never });
  const { run, turns } = startScripted(arena, script, { plan: planOf() });
  await until(() => callsOf(turns, 'repair').length > 0);
  await run.stop();

  await dismiss(arena, 'WRONG');
  const resumed = await runScripted(arena, script);

  expect([resumed.status, asksOf(resumed.turns)]).toEqual(['complete', ['advise']]);
});

test('a repair of two findings goes on for the other, and what failed only by the dismissed one wins', async () => {
  const arena = createArena();
  const released = defer();
  const repair = ({ unit }) => (unit === '10' ? released.promise : { files: solution('double', 'REAL') });
  const script = scriptOf({ refute: () => reporting(needing('WRONG'), needing('REAL')), repair });
  const { run, turns } = startScripted(arena, script, { plan: planOf() });
  const scored = () => run.status().squads[0]?.round?.units.filter(({ result }) => result?.status === 'RED');
  await until(() => scored()?.length === 9);

  await run.dismiss(findingOf(arena, 'WRONG').finding, 'No.');
  released.resolve({});

  expect([(await run.result).status, arena.show('src/double.sh')]).toEqual(['complete', 'echo $(($1 * 2)) # REAL']);
  expect(callsOf(turns, 'repair')).toHaveLength(10);
  expect([findingOf(arena, 'WRONG').dismissal, findingOf(arena, 'REAL').outcome]).toEqual(['No.', 'repaired']);
});

test.each([
  ['the only candidate', () => ''],
  ['every candidate', ({ unit }) => `v${unit % 2}`],
])('a proven reproducer that %s of a later phase fails leaves the gate', async (_, markOf) => {
  const arena = createArena();
  const reproducer = 'grep -q MENDED src/double.sh && grep -q "echo 0" src/triple.sh';
  const script = scriptOf({
    generate: (turn) => (turn.phase === 'triple' ? { files: solution('triple', markOf(turn)) } : undefined),
    refute: ({ phase }) => (phase === 'double' ? reporting(needing('MENDED', { reproducer })) : undefined),
    repair: ({ phase }) => (phase === 'double' ? { files: solution('double', 'MENDED') } : {}),
  });
  const plan = planOf([phaseOf('double'), phaseOf('triple')], { limits: { generations: 1 } });
  const halted = await runScripted(arena, script, { plan });
  expect(halted.message).toContain(`"campaign dismiss ${findingId(findingOf(arena, 'MENDED').finding)}"`);
  await expect(dismissFinding('nothing', arena)).rejects.toThrow(/No finding stands.*in the gate.*Lacks MENDED/s);

  await dismiss(arena, 'MENDED');
  const resumed = await runScripted(arena, script);

  expect([resumed.status, asksOf(resumed.turns)]).toEqual(['complete', ['refute', 'advise']]);
  expect(arena.show('src/triple.sh')).toContain('* 3');
});

test('a finding that one squad repaired disqualifies no other once it is dismissed', async () => {
  const arena = createArena();
  const released = defer();
  const script = scriptOf({
    refute: ({ lineage }) => (lineage === 'a' ? reporting(needing('MENDED')) : released.promise),
    repair: () => ({ files: solution('double', 'MENDED') }),
  });
  const { run, turns } = startScripted(arena, script, { plan: planOf([phaseOf('double', ['a', 'b'])]) });
  await until(() => run.status().squads[0]?.status === 'complete');

  await dismiss(arena, 'MENDED');
  released.resolve({});

  expect((await run.result).status).toBe('complete');
  expect(asksOf(turns)).not.toContain('cause');
  expect(readEvents(arena).filter(({ type }) => type === 'finalist.disqualified')).toEqual([]);
});

test('a finding lapses when an edit drops its champion, and the report says so and names the edit', async () => {
  const arena = createArena();
  await runScripted(arena, scriptOf({ refute: () => reporting(needing('WRONG')) }), noRepairs({ generations: 1 }));

  const plan = planOf([phaseOf('double', undefined, { objective: 'Double it, in other words.' })]);
  const edited = await runScripted(arena, scriptOf({}), { plan });

  expect([edited.status, findingOf(arena, 'WRONG').outcome]).toEqual(['complete', 'lapsed']);
  const { markdown } = createReport(arena);
  expect(markdown).not.toContain('unsettled');
  expect(markdown).toMatch(/nothing on the chosen code.*Edits of the plan.*objective of phase double/s);
});

describe('a dismissal and then an edit of the plan', () => {
  const script = scriptOf({ refute: () => reporting(needing('WRONG')) });

  test('frees a lineage that the finding had blocked, with no repair', async () => {
    const arena = createArena();
    await runScripted(arena, script, noRepairs({ generations: 1 }));
    await dismiss(arena, 'WRONG');

    const edited = await runScripted(arena, script, noRepairs({ generations: 1, repairs: 2 }));

    expect([edited.status, asksOf(edited.turns)]).toEqual(['complete', ['advise']]);
  });

  test('no longer warns of a finding that was set aside', async () => {
    const arena = createArena();
    const waiting = await runScripted(arena, script, { ...noRepairs({ generations: 1, repairs: 1 }), allow: [] });
    await dismiss(arena, 'WRONG');

    const edited = await runScripted(arena, script, { ...noRepairs({ generations: 2, repairs: 1 }), allow: [] });

    expect(waiting.message).toContain('Lacks WRONG');
    expect([edited.status, edited.turns]).toEqual(['pending-checkpoint', []]);
    expect(edited.message).not.toContain('Lacks WRONG');
  });
});
