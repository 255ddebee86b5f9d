import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cleanCampaign, createReport, createScriptedAgents, readStatus, startOptimizer } from '../../index.ts';
import { phaseOf, planOf, SOLVE } from '../support/arithmetic.js';
import { createArena, loggedCalls, runArguments, runCommand, runScripted, solving } from '../support/campaigns.js';
import { numericProject } from '../support/numeric.js';
import { createHistory, HOUR, ONE_ROUND } from '../support/recovery.js';

const STANDARD_NAMES = /\b(sol|luna|opus)\b|_sol_/i;
const MODELS = { program: 'claude', lead: { model: 'big', effort: 'max' }, breadth: 'small', judges: 'wise' };
const MISSION = { mission: 'Double numbers.', gate: 'sh test/check.sh keep' };
const PHASE = { ...phaseOf('double'), needs: [], covers: ['it'], protects: [], expect: null, harness: [] };
const DERIVED = { name: 'sums', deliverables: ['it'], phases: [{ ...PHASE, refactor: false }] };

const seatsOf = (calls) =>
  [...new Set(calls.map(({ program, model, effort }) => [program, model, effort].filter(Boolean).join(' ')))].sort();
const refusal = (code, message) => ({ code, message: expect.stringMatching(message) });

test('--models claude needs no other program, and a file of that name has no say', async () => {
  const arena = createArena({ claude: 'program: codex\nmodel: planted\n' });
  const args = [...runArguments(arena), '--models', 'claude', '--allow', 'commit'];
  const { code, stdout } = await runCommand(arena, args, { CLAUDEX: '/no/claudex' });

  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining('Not the standard fleet: lead opus/high, breadth sonnet'),
  ]);
  const generating = loggedCalls(arena).filter(({ ask }) => ask === 'generate');
  expect(generating.map(({ unit, model }) => `${unit} ${model}`).sort()).toEqual([
    ...['01', '02', '03', '04'].map((unit) => `${unit} opus`),
    ...['05', '06', '07', '08', '09', '10'].map((unit) => `${unit} sonnet`),
  ]);
  expect((await runCommand(arena, ['status', '--state', arena.state])).stdout).toContain('Not the standard fleet');
});

test('every call goes to a seated model, and all that is shown or kept names those alone', async () => {
  const arena = createArena();
  const calls = [];
  const script = (turn) => calls.push(turn) && (turn.question === 'plan' ? { answer: DERIVED } : solving(turn));
  const models = { ...MODELS, judges: { program: ['agent', '--key', 'made-up-key'], model: 'wise<b>' } };
  const { status, events, eventsOf } = await runScripted(arena, script, { ...MISSION, models, approve: 'always' });

  expect(status).toBe('complete');
  expect(seatsOf(calls.filter(({ role }) => role === 'unit'))).toEqual(['claude big max', 'claude small']);
  expect(seatsOf(calls.filter(({ round }) => round === 'advise'))).toEqual(['claude big max']);
  for (const call of calls.filter(({ role }) => role === 'judge'))
    expect(call).toMatchObject({ model: 'wise<b>', program: { command: models.judges.program } });
  expect(eventsOf('fleet.seated')).toMatchObject([{ fleet: { standard: false, judges: { program: 'agent' } } }]);

  const { markdown, html } = createReport(arena);
  for (const report of [markdown, html]) expect(report).toMatch(/Not the standard fleet[\s\S]*small units/);
  const shown = [markdown, html, JSON.stringify(events), ...calls.map(({ prompt }) => prompt)].join('\n');
  expect(shown).not.toMatch(STANDARD_NAMES);
  expect(markdown + html + JSON.stringify(events)).not.toContain('made-up-key');
  expect(html).not.toContain('wise<b>');
  expect(readdirSync(join(arena.state, 'phases'), { recursive: true }).join('\n')).not.toMatch(STANDARD_NAMES);

  await cleanCampaign({ state: arena.state, purge: true });
  expect(existsSync(arena.state)).toBe(false);
});

test('the choice is frozen: the file may change or go, and other models are refused', async () => {
  const arena = createArena();
  const [file, plan] = [join(arena.root, 'models.json'), planOf()];
  const run = (options) => runScripted(arena, solving, options);
  writeFileSync(file, JSON.stringify(MODELS));
  expect((await run({ plan, models: file, ...ONE_ROUND })).status).toBe('not-achieved');

  writeFileSync(file, JSON.stringify({ ...MODELS, breadth: 'other' }));
  const snapshot = () => readFileSync(join(arena.state, 'snapshot.json'), 'utf8');
  const before = snapshot();
  for (const options of [{ models: file }, { plan, models: 'codex' }, { models: 'standard' }])
    await expect(run(options)).rejects.toMatchObject(
      refusal('DIFFERENT_PLAN', /breadth small[\s\S]*Leave out --models/),
    );
  for (const options of [{ units: 'codex' }, { plan, commander: 'fable' }, { models: MODELS, units: 'claudex' }])
    await expect(run(options)).rejects.toMatchObject(refusal('BAD_INPUT', /goes with the standard fleet/));
  expect(snapshot()).toBe(before);

  rmSync(file);
  expect((await run({ models: MODELS })).status).toBe('not-achieved');
  const { status, turns } = await run({ plan, budgets: { calls: 100 } });
  expect([status, seatsOf(turns)]).toEqual(['complete', expect.arrayContaining(['claude big max', 'claude small'])]);
  expect(turns.every(({ program }) => program === 'claude')).toBe(true);
});

test('a dead breadth model stops the campaign before anything is paid, and may then be replaced', async () => {
  const arena = createArena();
  const script = (turn) =>
    turn.model === 'small' ? { outcome: { status: 'failed', message: 'No such model.' } } : solving(turn);
  await expect(runScripted(arena, script, { plan: planOf(), models: MODELS })).rejects.toMatchObject(
    refusal('BACKEND_FAILED', /small does not answer through claude/),
  );
  expect(readStatus(arena)).toMatchObject({ calls: 0, decisions: 0, fleet: { breadth: { model: 'small' } } });

  const { turns } = await runScripted(arena, script, { models: 'standard', ...ONE_ROUND });
  expect(seatsOf(turns)).toEqual(['gpt-5.6-luna xhigh', 'gpt-5.6-sol high', 'opus']);
  expect([readStatus(arena).fleet, existsSync(join(arena.state, 'seated-models.yaml'))]).toEqual([null, false]);
});

test('the command for an edited plan carries the models, though their file is gone', async () => {
  const arena = createArena();
  const file = join(arena.root, 'models.json');
  writeFileSync(file, JSON.stringify(MODELS));
  const env = {
    CLAUDEX: '/no/claudex',
    STAND_IN_WORK: `${SOLVE}\n[ $ask != plan ] || answer='${JSON.stringify(DERIVED)}'`,
  };
  const flags = ['--gate', MISSION.gate, '--state', arena.state, '--no-sandbox', '--calls', '10', '--json'];
  const planned = await runCommand(arena, ['plan', MISSION.mission, '--models', file, ...flags], env);
  rmSync(file);

  const other = await runCommand(arena, ['resume', '--state', arena.state, '--yes', '--models', 'codex'], env);
  expect([other.code, other.stderr]).toEqual([2, expect.stringContaining('other models')]);
  const [command] = JSON.parse(planned.stdout.trim().split('\n').at(-1)).next;
  await runCommand(arena, command.split(' ').slice(1), env);
  expect(seatsOf(loggedCalls(arena).filter(({ ask }) => ask === 'generate'))).toEqual(['big max', 'small -']);
});

test('a usage limit holds one program, where another serves a model of the same name', async () => {
  let resetsAt;
  const history = createHistory((turn, clock) => {
    if (turn.round) resetsAt ??= clock.now() + HOUR;
    const isLimited = turn.program === 'codex' && clock.now() < resetsAt;
    return isLimited ? { outcome: { status: 'limited', message: 'Usage limit.', resetsAt } } : solving(turn);
  });
  const run = history.start({
    models: { program: 'claudex', model: 'm', breadth: { program: 'codex' } },
    ...ONE_ROUND,
  });
  await history.untilEvents('unit.held', 6);
  await history.untilEvents('unit.scored', 4);
  expect(run.status().holds).toMatchObject([{ model: 'm', program: 'codex' }]);
  history.clock.advance(HOUR);
  await run.result;

  expect(history.eventsOf('backend.released')).toMatchObject([{ model: 'm', program: 'codex' }]);
  expect(history.probes.map(({ program }) => program)).toEqual(['claudex', 'codex', 'codex']);
  expect(new Set(Object.values(history.statusesOf(0)))).toEqual(new Set(['GREEN']));
});

test('a numeric campaign seats, remembers and names its models', async () => {
  const project = numericProject();
  await project.init({ config: { ...project.config, max_iterations: 1 } });
  const calls = [];
  const agents = createScriptedAgents((turn) => void calls.push(turn));
  const run = (models) => startOptimizer({ runDir: project.runDir, sandbox: false, models, ports: { agents } }).result;

  await run(MODELS);
  expect(seatsOf(calls)).toEqual(['claude big max', 'claude small']);
  await expect(run('codex')).rejects.toMatchObject(refusal('DIFFERENT_PLAN', /lead big\/max/));
  await run(undefined);
  expect(readFileSync(join(project.runDir, 'comparison.md'), 'utf8')).toContain('Not the standard fleet: lead big');
});

test('a seated program that gives no review in JSON pauses the campaign, which goes on once it is mended', async () => {
  let isMended = false;
  const prose = { outcome: { status: 'answered', text: 'Looks good.' } };
  const history = createHistory((turn) => (turn.round === 'refute' && !isMended ? prose : solving(turn)));

  const paused = await history.run({ models: MODELS });
  expect(paused).toMatchObject({ status: 'paused', message: expect.stringContaining('no unit printed the JSON') });
  expect(history.unitsCalled('refute')).toHaveLength(2 * 2 * 10);

  isMended = true;
  expect(await history.run()).toMatchObject({ status: 'complete' });
  expect(history.unitsCalled('generate')).toHaveLength(10);
});
