import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted, solving } from '../support/campaigns.js';
import { git } from '../support/scratch.js';

const MISSION = { mission: 'Double numbers.', gate: 'sh test/check.sh keep' };

function derived(change = {}, extra = {}) {
  const phase = {
    ...phaseOf('double'),
    needs: [],
    covers: ['doubling'],
    protects: [],
    expect: null,
    harness: [],
    refactor: false,
    ...change,
  };
  return { answer: { name: 'sums', deliverables: ['doubling'], phases: [phase], ...extra } };
}

test('a derived plan is sent back until it is sound, and calls no unit before the user says yes', async () => {
  const arena = createArena();
  const drafts = [
    derived({}, { deliverables: ['doubling', 'tripling'] }),
    derived({ fitness: 'sh test/check.sh keep' }),
    derived(),
  ];
  const planner = (turn) => (turn.question === 'plan' ? drafts.shift() : solving(turn));

  const { status, turns } = await runScripted(arena, planner, { ...MISSION, approve: 'always' });

  expect(status).toBe('complete');
  expect(turns[1].prompt).toContain('("tripling") is in no phase');
  expect(turns[2].prompt).toMatch(/crown anything.*harness/);
});

test("with no sandbox, a model's command does not run before it is approved", async () => {
  const arena = createArena();
  const marker = join(arena.root, 'ran');
  const planner = (turn) =>
    turn.question === 'plan' ? derived({ fitness: `touch '${marker}'; sh test/check.sh double` }) : solving(turn);

  const waiting = await runScripted(arena, planner, MISSION);
  expect([waiting.status, waiting.turns.length, existsSync(marker)]).toEqual(['awaiting-approval', 1, false]);
  expect(waiting.plan.gate).toBe(MISSION.gate);
  expect((await runScripted(arena, planner, MISSION)).turns).toEqual([]);

  const approved = await runScripted(arena, planner, { approve: 'once' });
  expect(approved.status).toBe('complete');
  expect(approved.turns.some(({ question }) => question === 'plan')).toBe(false);
});

test("a model's plan cannot set the gate, the limits or a grant", async () => {
  const arena = createArena();
  const greedy = [{ gate: 'true' }, { allow: ['push'] }, { limits: { calls: 1e9 } }];
  const refusal = runScripted(arena, ({ question }) => (question ? derived({}, greedy.shift()) : undefined), {
    ...MISSION,
    approve: 'always',
  });
  await expect(refusal).rejects.toMatchObject({ code: 'BAD_PLAN', message: expect.stringContaining('limits') });
  expect(greedy).toEqual([]);
});

test('a phase that cannot fit its window is split, and its own fitness still has the last word', async () => {
  const arena = createArena();
  const plan = planOf([phaseOf('triple', ['direct'], { owns: ['src'] })], { limits: { window: '1h' } });
  const part = { id: 'double', objective: 'Double first.', fitness: 'sh test/check.sh double', harness: [] };
  const script = (turn) => (turn.question === 'split' ? { answer: { parts: [part] } } : solving(turn));

  const asked = await runScripted(arena, script, { plan });
  expect([asked.status, asked.turns.length]).toEqual(['awaiting-approval', 1]);

  const { status, turns, plan: after } = await runScripted(arena, script, { approve: 'once' });
  expect(status).toBe('complete');
  expect(turns.some(({ question }) => question === 'split')).toBe(false);
  expect(after.phases.map(({ id, fitness }) => [id, fitness])).toEqual([
    ['double', part.fitness],
    ['triple', 'sh test/check.sh triple'],
  ]);
  expect(git(arena.repo, 'tag').split('\n')).toEqual(['GOLD/double', 'GOLD/sums', 'GOLD/triple']);
});

test('evidence from one phase can revise only the words of those that have not started', async () => {
  const arena = createArena();
  const script = ({ round, question, phase }) => {
    if (round === 'generate') return { files: solution(phase), tokens: phase === 'double' ? 201_000 : 10 };
    if (question === 'revision')
      return {
        answer: {
          notes: [{ phase: 'triple', note: 'Keep it short.' }],
          briefs: [{ phase: 'triple', lineage: 'direct', brief: 'Add thrice.' }],
        },
      };
  };
  const plan = planOf([phaseOf('double', ['direct'], { advisors: true }), phaseOf('triple')]);

  const { turns } = await runScripted(arena, script, { plan });

  const revision = turns.find(({ question }) => question === 'revision');
  expect(revision.prompt).toContain('passed 200k tokens');
  expect(revision.schema.properties.notes.items.properties.phase.enum).toEqual(['triple']);
  expect(turns.find(({ round, phase }) => round === 'generate' && phase === 'triple').prompt).toMatch(
    /times 3[\s\S]*Keep it short[\s\S]*Add thrice/,
  );
  expect(turns.filter(({ round }) => round === 'advise').map(({ phase }) => phase)).toEqual([
    'double',
    'double',
    undefined,
    undefined,
  ]);
});

test('with a green baseline and a metric, only a better metric wins', async () => {
  const arena = createArena({ 'src/score.txt': '5\n' });
  const phase = phaseOf('score', ['direct'], {
    owns: ['src/*.txt'],
    fitness: 'echo "FITNESS pass=1/1 metric=$(cat src/s*.txt)"',
  });
  const script = ({ round }) =>
    ({ generate: { files: { 'src/score.txt': '4.5\n' } }, repair: { files: { 'src/score.txt': '5.25\n' } } })[round];

  await runScripted(arena, script, { plan: planOf([phase]) });

  expect(arena.show('src/score.txt')).toBe('5.25');
});
