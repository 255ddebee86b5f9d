import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, SOLVE } from '../support/arithmetic.js';
import { createArena, loggedCalls, runArguments, runCommand, startCommand, until } from '../support/campaigns.js';

const countOf = (arena, ask) => loggedCalls(arena).filter((call) => call.ask === ask).length;

test('agents that outlive a kill are adopted by an edit, and a kill while it is taken loses nothing', async () => {
  const arena = createArena({ 'test/wrong.sh': '[ "$(sh src/double.sh 1)" = 7 ]\n' });
  const released = (ask) => join(arena.root, `released-${ask}`);
  const hold = `case $ask in generate | refute) until [ -f ${released('$ask')} ]; do sleep 0.2; done ;; esac`;
  const env = { STAND_IN_WORK: `${hold}\n${SOLVE}` };
  const runOf = (phase) => [
    ...runArguments(arena, planOf([phaseOf('double', ['direct'], phase)])),
    '--allow',
    'commit',
  ];
  async function killOnce(args, condition) {
    const { child, output, ended } = startCommand(arena, args, env);
    await until(() => condition(output.stdout));
    child.kill('SIGKILL');
    await ended;
  }

  await killOnce(runOf({ fitness: 'sh test/wrong.sh' }), () => countOf(arena, 'generate') === 10);
  await killOnce(runOf(), (story) => story.includes('Checking the edited plan'));
  await killOnce(runOf(), (story) => story.includes('The plan was edited'));
  writeFileSync(released('generate'), '');
  await killOnce(runOf({ owns: ['src/**'] }), () => countOf(arena, 'refute') === 10);
  writeFileSync(released('refute'), '');
  const { code, stdout } = await runCommand(arena, runOf({ expect: 3 }), env);

  expect(code).toBe(0);
  expect(stdout).toContain('The champion stands, with its reviews.');
  expect(['brief', 'generate', 'repair', 'refute'].map((ask) => countOf(arena, ask))).toEqual([1, 10, 0, 10]);
  expect(arena.show('src/double.sh')).toContain('* 2');
});

test.each([
  ['adopted while its question is the same', { limits: { gateTimeout: 99 } }, {}, 1],
  ['ended and asked again once it is not', {}, { fitness: 'sh ./test/check.sh double' }, 2],
])('a CMDR that outlives a kill is %s', async (_, rest, phase, calls) => {
  const arena = createArena();
  const released = join(arena.root, 'released');
  const work = `[ $ask != choice ] || until [ -f ${released} ]; do sleep 0.2; done
[ $ask != generate ] || echo "echo \\$((\\$1 * 2)) # $CAMPAIGN_LINEAGE" >src/double.sh`;
  const start = (...edit) => {
    const plan = planOf([phaseOf('double', ['a', 'b'], edit[0])], edit[1]);
    return startCommand(arena, [...runArguments(arena, plan), '--allow', 'commit', '--json'], { STAND_IN_WORK: work });
  };
  const first = start();
  await until(() => countOf(arena, 'choice') === 1);
  first.child.kill('SIGKILL');
  await first.ended;

  const second = start(phase, rest);
  await until(() => second.output.stdout.includes('"retest"') && countOf(arena, 'choice') === calls);
  writeFileSync(released, '');
  const { code, stdout } = await second.ended;

  expect([code, countOf(arena, 'choice'), countOf(arena, 'generate')]).toEqual([0, calls, 20]);
  expect(stdout.match(/"call":"[^"]*-choice\/call-1"/g)).toHaveLength(calls);
});

test('a derived plan goes on with another --gate, and with its saved file edited', async () => {
  const arena = createArena();
  const phase = {
    ...phaseOf('double'),
    needs: [],
    covers: ['all'],
    protects: [],
    harness: [],
    expect: null,
    refactor: false,
  };
  const derived = join(arena.root, 'derived.json');
  writeFileSync(derived, JSON.stringify({ name: 'sums', deliverables: ['all'], phases: [phase] }));
  const env = { STAND_IN_WORK: `[ $ask != plan ] || answer=$(cat ${derived})\n${SOLVE}` };
  const run = (...args) => runCommand(arena, ['run', '--no-sandbox', '--json', ...args], env);
  const lastOf = ({ stdout }) => JSON.parse(stdout.trim().split('\n').at(-1));

  const { state } = lastOf(await run('Multiply.', '--gate', 'true', '--yes'));
  const regated = await run('Multiply.', '--gate', 'sh test/check.sh keep');
  expect(lastOf(regated).status).toBe('pending-checkpoint');
  expect(regated.stdout).toContain('The plan was edited: gate.');

  const file = join(state, 'plan.yaml');
  expect(existsSync(file)).toBe(true);
  writeFileSync(file, readFileSync(file, 'utf8').replace('src/double.sh\n', 'src/d*.sh\n'));
  const edited = await run('--plan', file, '--allow', 'commit');
  expect(lastOf(edited)).toMatchObject({ status: 'complete', state });
  expect(edited.stdout).toContain('The plan was edited: owns of phase double.');
  expect(['plan', 'generate', 'refute'].map((ask) => countOf(arena, ask))).toEqual([1, 10, 10]);
});
