import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readStatus } from '../../index.ts';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving, startScripted, until } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

/** No right answer passes this. */
const WRONG = { 'test/wrong.sh': '[ "$(sh src/double.sh 1)" = 7 ]\n' };
const ONE_TRY = { limits: { repairs: 0, generations: 1 } };
const doubling = (phase, rest) => planOf([phaseOf('double', ['direct'], phase)], rest);
const misjudged = (rest = ONE_TRY) => doubling({ fitness: 'sh test/wrong.sh' }, rest);

/** How often each kind of round or question was called. */
function callsOf({ turns }) {
  const names = turns.map(({ round, question }) => round ?? question);
  return Object.fromEntries([...new Set(names)].map((name) => [name, names.filter((it) => it === name).length]));
}
const notesOf = ({ eventsOf }) =>
  eventsOf('campaign.noted')
    .map(({ message }) => message)
    .join('\n');
const storedIn = ({ state }) =>
  ['snapshot.json', 'events.jsonl'].map((name) => readFileSync(join(state, name), 'utf8'));

test('a mended fitness crowns a frozen candidate with no new code, even past the stop-guard, which no other edit lifts', async () => {
  const arena = createArena(WRONG);
  const limits = { repairs: 0 };
  expect((await runScripted(arena, solving, { plan: misjudged({ limits }) })).status).toBe('paused');

  const idle = await runScripted(arena, solving, { plan: misjudged({ limits: { ...limits, roundTimeout: '30m' } }) });
  expect([idle.status, idle.turns]).toEqual(['paused', []]);
  expect(readStatus(arena).squads).toMatchObject([{ lineage: 'direct', status: 'blocked', generation: 3 }]);

  const before = storedIn(arena);
  for (const [plan, message] of [
    [doubling({ fitness: 'shh test/check.sh double' }), /shh/],
    [doubling({}, { gate: 'sh test/wrong.sh' }), /gate is red/],
    [doubling({}, { setup: 'exit 3' }), /setup command failed/],
  ])
    await expect(runScripted(arena, solving, { plan })).rejects.toMatchObject({
      isRefusal: true,
      message: expect.stringMatching(message),
    });
  expect(storedIn(arena)).toEqual(before);

  const mended = await runScripted(arena, solving, { plan: doubling() });
  expect(mended.status).toBe('complete');
  expect(callsOf(mended)).toEqual({ refute: 10, advise: 2 });
  expect(notesOf(mended)).toMatch(/edited: limits.roundTimeout; limits.repairs; fitness of phase double\./);
  expect(notesOf(mended)).toContain('1 kept candidate was scored again, and 1 passes');
  expect(arena.show('src/double.sh')).toContain('* 2');
});

test('a winner keeps its reviews while it passes, and nothing that it proved counts under a new setup', async () => {
  const arena = createArena({
    '.gitignore': 'strict\n',
    'test/lint.sh': '[ ! -f strict ] || ! grep -q sloppy src/*\n',
  });
  const gate = 'sh test/lint.sh';
  const script = (turn) => (turn.round === 'generate' ? { files: solution('double', 'sloppy') } : solving(turn));
  const first = await runScripted(arena, script, { plan: doubling({}, { gate }), allow: [] });
  expect(first.status).toBe('pending-checkpoint');

  const slower = await runScripted(arena, script, {
    plan: doubling({}, { gate, limits: { gateTimeout: 99 } }),
    allow: [],
  });
  expect([slower.status, slower.turns]).toEqual(['pending-checkpoint', []]);
  expect(notesOf(slower)).toContain('The champion stands');

  const strict = await runScripted(arena, script, { plan: doubling({}, { gate, setup: 'touch strict' }) });
  expect(strict.status).toBe('complete');
  expect(callsOf(strict)).toEqual({ diagnosis: 1, repair: 10, refute: 10, advise: 2 });
  expect(arena.show('src/double.sh')).not.toContain('sloppy');
});

test('only a committed phase cannot be redefined, and phases can follow a complete campaign with no tag moved', async () => {
  const arena = createArena();
  const [double, triple] = [phaseOf('double'), phaseOf('triple')];
  await runScripted(arena, solving, { plan: planOf([double]) });
  const tagged = git(arena.repo, 'rev-parse', 'GOLD/sums');

  for (const [phases, message] of [
    [[{ ...double, owns: ['src/**'] }, triple], /Phase "double" is committed, so its "owns" cannot change/],
    [[triple], /Phase "double" is committed, so it cannot be removed/],
  ])
    await expect(runScripted(arena, solving, { plan: planOf(phases) })).rejects.toMatchObject({
      code: 'DIFFERENT_PLAN',
      message: expect.stringMatching(message),
    });

  const regated = await runScripted(arena, solving, { plan: planOf([double], { finalGate: 'true' }) });
  expect([regated.status, regated.turns]).toEqual(['complete', []]);

  const longer = await runScripted(arena, solving, { plan: planOf([triple, double]) });
  expect(longer.status).toBe('complete');
  expect(longer.turns.some(({ phase }) => phase === 'double')).toBe(false);
  expect(git(arena.repo, 'log', '--format=', '--name-only', 'main..campaign/sums')).toBe(
    'src/triple.sh\nsrc/double.sh',
  );
  expect(git(arena.repo, 'rev-parse', 'GOLD/sums-2')).toBe(git(arena.repo, 'rev-parse', 'campaign/sums'));
  expect(git(arena.repo, 'rev-parse', 'GOLD/sums')).toBe(tagged);
  expect((await runScripted(arena, solving, { plan: planOf([triple, double]) })).eventsOf('campaign.noted')).toEqual(
    [],
  );
});

test('work for another objective is only a start, though it passes, and its harness is reviewed again', async () => {
  const arena = createArena();
  const phase = { harness: ['test/new.sh'], fitness: 'sh test/new.sh' };
  const harness = { files: { 'test/new.sh': 'sh test/check.sh double\n' }, answer: { tests: 3 } };
  await runScripted(arena, (turn) => (turn.round === 'harness' ? harness : solving(turn)), {
    plan: doubling(phase),
    allow: [],
  });
  const starts = [];
  const edited = await runScripted(
    arena,
    (turn) => {
      if (turn.round !== 'generate') return undefined;
      starts.push(readFileSync(join(turn.cwd, 'src/double.sh'), 'utf8'));
      return { files: solution('double', 'explained') };
    },
    { plan: doubling({ ...phase, objective: 'Double, with a comment.' }) },
  );
  expect(callsOf(edited)).toEqual({ brief: 1, generate: 10, refute: 20, advise: 2 });
  expect(starts).toEqual(Array(10).fill(solution('double')['src/double.sh']));
  expect(arena.show('src/double.sh')).toContain('explained');
});

test('kept candidates are held to the new scope and the new held-out tests, under new names for phase and lineage', async () => {
  const arena = createArena({ 'src/notes.txt': 'old\n' });
  const hidden = join(arena.root, 'hidden');
  mkdirSync(hidden);
  writeFileSync(join(hidden, 'secret.sh'), 'grep -q right src/double.sh\n');
  const extras = { '01': { 'src/triple.sh': 'gone\n' }, '02': { 'src/notes.txt': 'new\n' } };
  const script = (turn) =>
    turn.round === 'generate'
      ? { files: { ...solution('double', extras[turn.unit] ? `right ${turn.unit}` : ''), ...extras[turn.unit] } }
      : undefined;
  await runScripted(arena, script, { plan: doubling({ owns: ['src/**'] }), allow: [] });

  const fitness = 'sh test/check.sh double && sh secret.sh';
  const phase = phaseOf('double', ['other'], { id: 'twice', protects: ['src/triple.sh'], fitness, holdout: hidden });
  const edited = await runScripted(arena, script, { plan: planOf([phase]) });
  expect(callsOf(edited)).toEqual({ refute: 10, advise: 2 });
  expect(git(arena.repo, 'diff', '--name-only', 'main', 'GOLD/twice')).toBe('src/double.sh');
  expect(arena.show('src/double.sh')).toContain('right 02');
});

test('held-out tests that are mended on disk are told of, and taken with the next edit', async () => {
  const arena = createArena();
  const holdout = join(arena.root, 'hidden');
  mkdirSync(holdout);
  writeFileSync(join(holdout, 'secret.sh'), 'false\n');
  const phase = { fitness: 'sh test/check.sh double && sh secret.sh', holdout };
  await runScripted(arena, solving, { plan: doubling(phase, ONE_TRY) });
  expect(notesOf(await runScripted(arena, solving))).toBe('');

  writeFileSync(join(holdout, 'secret.sh'), 'true\n');
  const resumed = await runScripted(arena, solving);
  const edited = await runScripted(arena, solving, { plan: doubling(phase) });

  expect(resumed.status).toBe('not-achieved');
  expect(notesOf(resumed)).toContain('held-out tests of double have changed');
  expect([edited.status, callsOf(edited)]).toEqual(['complete', { refute: 10, advise: 2 }]);
});

test('the harness and the candidates wait for a phase that is put before theirs', async () => {
  const arena = createArena();
  const script = (turn) =>
    turn.round === 'harness'
      ? {
          files: { 'test/new.sh': 'sh test/check.sh double\n' },
          answer: { tests: 3 },
        }
      : solving(turn);
  const phase = phaseOf('double', ['direct'], { harness: ['test/new.sh'], fitness: 'sh test/new.sh' });
  const first = await runScripted(arena, script, {
    plan: planOf([{ ...phase, fitness: 'sh test/new.sh && false' }], ONE_TRY),
  });
  expect([first.status, callsOf(first).harness]).toEqual(['not-achieved', 10]);

  const edited = await runScripted(arena, script, { plan: planOf([phaseOf('triple'), phase]) });
  expect(edited.status).toBe('complete');
  expect(callsOf({ turns: edited.turns.filter((turn) => turn.phase === 'double') })).toEqual({ refute: 10 });
  expect(notesOf(edited)).toContain('The harness is kept.');
  expect(arena.show('test/new.sh')).toContain('double');
});

test('the final pass goes on from its repairs when the final gate is mended, and a newly included file arrives', async () => {
  const arena = createArena({ '.gitignore': '.env\n' });
  writeFileSync(join(arena.repo, '.env'), 'x\n');
  const script = (turn) => (turn.round === 'repair' ? { files: solution('double', 'final') } : solving(turn));
  const limits = { repairs: 1 };
  const first = await runScripted(arena, script, {
    plan: doubling({}, { finalGate: 'grep -q finel src/double.sh', limits }),
  });
  expect(first.status).toBe('not-achieved');

  const finalGate = 'grep -q final src/double.sh && grep -q x .env';
  const edited = await runScripted(arena, script, { plan: doubling({}, { finalGate, limits, include: ['.env'] }) });
  expect([edited.status, callsOf(edited)]).toEqual(['complete', { advise: 2 }]);
  expect(arena.show('src/double.sh', 'GOLD/sums')).toContain('final');
});

test('a comparison and a finding are not bought again when the plan raises a total that an option had set', async () => {
  const arena = createArena();
  const reproducer = 'grep -q fixed src/double.sh';
  const findings = [{ title: 'Wrong', detail: 'It is wrong.', path: 'src/double.sh', line: 1, reproducer }];
  const script = ({ round, unit }) =>
    ({
      generate: { files: solution('double', `by ${unit % 2}`) },
      refute: { answer: { findings } },
      repair: { files: solution('double', 'fixed') },
    })[round];
  const first = await runScripted(arena, script, { plan: doubling(), budgets: { calls: 30 } });
  expect([first.nextStep, callsOf(first)]).toMatchObject(['raise-calls', { judge: 10, refute: 10 }]);

  const edited = await runScripted(arena, script, { plan: doubling({}, { limits: { calls: 50 } }) });
  expect([edited.status, callsOf(edited)]).toEqual(['complete', { repair: 10, advise: 2 }]);
  expect(arena.show('src/double.sh')).toContain('fixed');
});

test('an edit after a stop in any step asks again only the one agent that was stopped, and no unit for code', async () => {
  const arena = createArena();
  const reproducer = 'grep -q fixed src/double.sh';
  const findings = [{ title: 'Wrong', detail: 'It is wrong.', path: 'src/double.sh', line: 1, reproducer }];
  const stepOf = ({ round, question, lineage }) => (round === 'refute' && !lineage ? 'vet' : (round ?? question));
  const replyTo = (turn) =>
    ({
      harness: { files: { 'test/new.sh': 'sh test/check.sh double\n' }, answer: { tests: 3 } },
      generate: { files: solution('double', `by ${turn.unit % 2}`) },
      refute: { answer: { findings } },
      repair: { files: solution('double', 'fixed') },
    })[stepOf(turn)];
  const planAt = (gateTimeout) =>
    doubling({ harness: ['test/new.sh'], fitness: 'sh test/new.sh' }, { limits: { gateTimeout } });
  const turns = [];
  for (const [index, step] of ['harness', 'vet', 'brief', 'judge', 'refute', 'rulings', 'repair'].entries()) {
    let isHanging = false;
    function script(turn) {
      if (stepOf(turn) !== step || (turn.unit ?? '10') !== '10') return replyTo(turn);
      isHanging = true;
      return new Promise(() => {});
    }
    const started = startScripted(arena, script, { plan: planAt(100 + index) });
    const others = () => {
      const { round, squads } = started.run.status();
      return (squads[0]?.round ?? round)?.units.filter(({ state }) => state === 'done').length;
    };
    await until(() => isHanging && (!started.turns.at(-1).unit || others() === 9));
    await started.run.stop();
    turns.push(...started.turns);
  }
  const last = await runScripted(arena, replyTo, { plan: planAt(99) });

  expect(last.status).toBe('complete');
  expect(callsOf({ turns: [...turns, ...last.turns].map((turn) => ({ round: stepOf(turn) })) })).toEqual({
    ...{ harness: 10, generate: 10, repair: 10, selection: 1, advise: 2 },
    ...{ vet: 11, judge: 11, refute: 11, brief: 2, rulings: 2 },
  });
  expect(arena.show('src/double.sh')).toContain('fixed');
});
