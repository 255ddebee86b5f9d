import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runCommand, runScripted } from '../support/campaigns.js';

const unsigned = (mark) => ({ 'src/double.sh': `echo $((\${1#-} * 2)) # ${mark}\n` });
const signed = { 'src/double.sh': 'by=2\nproduct=$(($1 * by))\necho "$product"\n' };
const NEGATIVE = 'sh src/double.sh -4';
const callsOf = ({ turns }) => turns.map(({ round, question }) => round ?? question);
const printing = (prompt, output) => new RegExp(`On (\\w).* it prints:\\s+\`+\\n${output}\\n`).exec(prompt)[1];
const contradictory = (prompt) => ({
  answer: { winner: printing(prompt, '8'), asked: { probe1: printing(prompt, '-8') } },
});

test('a lone right candidate is a finalist, wins by what it prints, and both reports show the table', async () => {
  const arena = createArena();
  const script = ({ round, unit, prompt }) => {
    const probes = [NEGATIVE, 'date +%N', 'echo broken > src/double.sh', 'sh src/double.sh 7', 'exit 1'];
    if (round === 'generate') return { files: unit === '08' ? signed : unsigned(unit), answer: { probes } };
    if (round === 'judge' && unit <= '02') return { answer: { asked: { probe1: printing(prompt, '-8') } } };
  };

  const run = await runScripted(arena, script, { plan: planOf() });
  await runCommand(arena, ['report', '--state', arena.state]);

  expect(arena.show('src/double.sh')).toContain('product');
  const [{ table }] = run.eventsOf('candidates.differed');
  expect(table.map(({ probe }) => probe)).toEqual([NEGATIVE]);
  expect(table[0].sides).toContainEqual({ units: ['08'], output: '-8', isAsked: true });
  expect(callsOf(run).filter((call) => ['generate', 'judge', 'refute', 'advise'].includes(call))).toHaveLength(32);
  for (const name of ['report.md', 'report.html'])
    expect(readFileSync(join(arena.state, name), 'utf8')).toMatch(/As the objective asks.*double\.sh -4/s);
});

test('an SL that chooses against its own ruling is asked again', async () => {
  const arena = createArena();
  const script = ({ round, question, unit, prompt }) => {
    if (round === 'generate') return { files: unit === '08' ? signed : unsigned('x'), answer: { probes: [NEGATIVE] } };
    if (question !== 'selection') return undefined;
    const winner = printing(prompt, prompt.includes('By your own') ? '-8' : '8');
    return { answer: { winner, asked: { probe1: printing(prompt, '-8') } } };
  };

  await runScripted(arena, script, { plan: planOf() });

  expect(arena.show('src/double.sh')).toContain('product');
});

test('an SL that contradicts itself in every ask chooses nothing, and its ruling decides', async () => {
  const arena = createArena();
  const script = ({ round, question, unit, prompt }) => {
    if (round === 'generate') return { files: unit === '08' ? signed : unsigned('x'), answer: { probes: [NEGATIVE] } };
    return question === 'selection' ? contradictory(prompt) : undefined;
  };

  const run = await runScripted(arena, script, { plan: planOf() });

  expect(arena.show('src/double.sh')).toContain('product');
  expect(run.eventsOf('campaign.noted').map(({ message }) => message)).toContainEqual(
    expect.stringContaining('No usable selection'),
  );
});

const worded = (unit, files) => ({
  'src/double.sh': `[ "$1" = x ] && echo 'wording ${unit % 5}' && exit\n${files['src/double.sh']}`,
});

test.each([
  ['prints something else', NEGATIVE, signed, '-8'],
  ['alone survives its own probe', 'sh src/double.sh', { 'src/double.sh': 'n=$1\necho $((n * 2)) # product\n' }, '0'],
])('five wordings of a message do not keep out the one that %s', async (_, probe, right, output) => {
  const arena = createArena();
  const script = ({ round, unit, prompt }) => {
    if (round === 'generate') {
      const isRight = unit === '08';
      const probes = [isRight ? probe : 'sh src/double.sh x'];
      return { files: worded(unit, isRight ? right : unsigned(unit)), answer: { probes } };
    }
    return round === 'judge'
      ? { answer: { asked: { probe1: 'unclear', probe2: printing(prompt, output) } } }
      : undefined;
  };

  await runScripted(arena, script, { plan: planOf() });

  expect(arena.show('src/double.sh')).toContain('product');
});

test('probes that hang on every candidate leave time for the others', async () => {
  const script = ({ round, unit }) =>
    round === 'generate'
      ? {
          files: unit === '08' ? signed : unsigned('x'),
          answer: { probes: unit <= '06' ? [`sleep 99 # ${unit}`] : [NEGATIVE] },
        }
      : undefined;

  const run = await runScripted(createArena(), script, { plan: planOf(undefined, { limits: { fitnessTimeout: 20 } }) });

  expect(run.eventsOf('candidates.differed').map(({ table }) => table[0].probe)).toEqual([NEGATIVE]);
});

const reporting = ({ round, phase }) =>
  round === 'refute' && phase === 'double'
    ? {
        answer: {
          findings: [
            {
              title: 'Sign',
              detail: 'Lost.',
              path: 'src/double.sh',
              line: 1,
              reproducer: '[ $(sh src/double.sh -1) = -2 ]',
            },
          ],
        },
      }
    : undefined;
const special = { 'src/double.sh': `[ $1 = -1 ] && echo -2 && exit\n${unsigned('x')['src/double.sh']}` };

test('with no probes, nine real repairs beat one that special-cases the reproducer, and no judge is asked', async () => {
  const arena = createArena();
  const script = (turn) =>
    reporting(turn) ??
    {
      generate: { files: unsigned('x') },
      repair: {
        files: turn.unit === '01' ? special : { 'src/double.sh': `${signed['src/double.sh']}# ${turn.unit}\n` },
      },
    }[turn.round];

  const run = await runScripted(arena, script, { plan: planOf() });

  expect(arena.show('src/double.sh')).toContain('product');
  expect(callsOf(run)).not.toContain('selection');
});

test.each([
  ['takes the lone right one', (prompt) => ({ answer: { winner: printing(prompt, '-8') } })],
  ['is held to its own ruling', contradictory],
])('the SL reads repairs that behave differently, and %s', async (_, choose) => {
  const arena = createArena();
  const script = (turn) => {
    const { round, question, unit, prompt } = turn;
    if (round === 'generate') return { files: unsigned('x') };
    if (round === 'repair') return { files: unit === '09' ? signed : special, answer: { probes: [NEGATIVE] } };
    return question === 'selection' ? choose(prompt) : reporting(turn);
  };

  await runScripted(arena, script, { plan: planOf() });

  expect(arena.show('src/double.sh')).toContain('product');
});

test('a reproducer that went from red to green holds in a later phase and in the final pass', async () => {
  const arena = createArena();
  const script = (turn) => {
    const { round, phase, unit } = turn;
    if (round === 'generate') return { files: { ...solution(phase), ...unsigned('x') } };
    if (round === 'repair' && phase) return { files: signed };
    if (round === 'repair') return { files: { 'src/done': '', ...(unit < '10' && unsigned('again')) } };
    return reporting(turn);
  };
  const plan = planOf([phaseOf('double'), phaseOf('triple', ['direct'], { owns: ['src'] })], {
    finalGate: 'test -f src/done',
  });

  const { status } = await runScripted(arena, script, { plan });

  expect([status, arena.show('src/double.sh', 'GOLD/triple'), arena.show('src/double.sh')]).toEqual([
    'complete',
    ...Array(2).fill(expect.stringContaining('product')),
  ]);
});

test("a squad's probes run on no other squad's work, and reach no other squad's prompts", async () => {
  const script = ({ round, lineage, unit }) =>
    round === 'generate'
      ? {
          files: solution('double', `${lineage} ${unit % 2}`),
          answer: { probes: [`cat src/double.sh # from-${lineage}`] },
        }
      : undefined;

  const { turns } = await runScripted(createArena(), script, { plan: planOf([phaseOf('double', ['one', 'two'])]) });

  for (const lineage of ['one', 'two'])
    expect(
      new Set(turns.filter(({ prompt }) => prompt.includes(`from-${lineage}`)).map((turn) => turn.lineage)),
    ).toEqual(new Set([lineage]));
});

test("a probe of its author's own helper buys no rank, and a probe that wrecks ignored files hides no other", async () => {
  const arena = createArena({ '.gitignore': 'tools\n' });
  const script = ({ round, unit }) => {
    if (round !== 'generate') return undefined;
    if (unit === '09') return { files: signed };
    if (unit > '05') return { files: unsigned(unit), answer: { probes: ['ls tools/ready && sh src/double.sh -4'] } };
    const probes = ['rm -r tools', `sh src/helper${unit}.sh`];
    return { files: { ...unsigned('x'), [`src/helper${unit}.sh`]: `echo ${unit}\n` }, answer: { probes } };
  };
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'] })], { setup: 'mkdir tools; touch tools/ready' });

  const { turns } = await runScripted(arena, script, { plan });

  expect(turns.find(({ round }) => round === 'judge').prompt).toMatch(/prints:\s+`+\ntools\/ready\n-8.*product/s);
});
