import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, runScripted } from '../support/campaigns.js';

const findingOf = (title, reproducer) => ({ title, detail: 'Wrong.', path: 'src/double.sh', line: 1, reproducer });
const needing = (mark) => findingOf(`Lacks ${mark}`, `grep -q ${mark} src/double.sh`);
const reporting = (...findings) => ({ answer: { findings } });
const roundsOf = ({ eventsOf }) => eventsOf('round.started').map(({ kind }) => kind);
const outcomesOf = ({ eventsOf }) => eventsOf('finding.settled').map(({ outcome }) => outcome);
const rulingAll = ({ schema }, decision) => {
  const ruling = { decision, reason: 'As it should be.', path: 'src/double.sh', line: 1 };
  const ids = Object.keys(schema.properties.rulings.properties);
  return { answer: { rulings: Object.fromEntries(ids.map((id) => [id, ruling])) } };
};

/** The first fleet solves the phase, unit 01 of each review reports `findings`, and repairs write `mark`. */
const campaignWith =
  (findings, mark, more = () => {}) =>
  (turn) =>
    more(turn) ??
    {
      generate: { files: solution(turn.phase) },
      refute: turn.unit === '01' && turn.phase === 'double' ? reporting(...findings) : undefined,
      advise: undefined,
      repair: mark && { files: solution('double', mark) },
    }[turn.round];

test('a reproducer that no repair can satisfy is set aside, the real finding is repaired, and the advisors cannot reopen it', async () => {
  const arena = createArena();
  const hopeless = needing('UNSAID');
  const again = ({ round }) => (round === 'advise' ? reporting({ ...hopeless, title: 'Once more' }) : undefined);

  const run = await runScripted(arena, campaignWith([hopeless, needing('MENDED')], 'MENDED', again), {
    plan: planOf(),
  });

  expect([run.status, arena.show('src/double.sh')]).toEqual(['complete', 'echo $(($1 * 2)) # MENDED']);
  expect(roundsOf(run)).toEqual(['generate', 'refute', 'repair', 'repair', 'advise']);
  expect(outcomesOf(run)).toEqual(['repaired', 'set-aside']);
  expect(run.message).toMatch(/set aside.*Lacks UNSAID/s);
  expect(run.turns.find(({ round }) => round === 'advise').prompt).toMatch(/settled.*Lacks UNSAID/s);
});

test('a repair of one finding stands, with no further fleet, once the other is rebutted', async () => {
  const arena = createArena();
  const second = (turn) =>
    turn.question === 'rulings' && !turn.prompt.includes('Lacks MENDED') ? rulingAll(turn, 'rebut') : undefined;

  const run = await runScripted(arena, campaignWith([needing('UNSAID'), needing('MENDED')], 'MENDED', second), {
    plan: planOf(),
  });

  expect(arena.show('src/double.sh')).toContain('MENDED');
  expect(roundsOf(run)).toEqual(['generate', 'refute', 'repair', 'advise']);
});

test('a script that cannot run, or fails only now and then, leaves a finding for the judge to confirm', async () => {
  const arena = createArena();
  const once = `[ -e ${arena.root}/seen ] || { touch ${arena.root}/seen; exit 1; }`;
  const findings = [findingOf('Scratch', 'sh my-scratch.sh'), findingOf('Racy', once)];

  const run = await runScripted(arena, campaignWith(findings, 'MENDED'), { plan: planOf() });

  expect(run.eventsOf('finding.raised').map(({ reproducer }) => reproducer)).toEqual([null, null]);
  expect(run.turns.find(({ question }) => question === 'confirmation').prompt).toMatch(/cannot run.*same way twice/s);
  expect(outcomesOf(run)).toEqual(['repaired', 'repaired']);
});

test('units that leave the work alone have not fixed a finding without a reproducer', async () => {
  const run = await runScripted(createArena(), campaignWith([findingOf('Vague', null)]), { plan: planOf() });

  expect([run.status, outcomesOf(run)]).toEqual(['complete', ['set-aside']]);
});

test('fifty scripts for two defects run a few times each, and a third defect that was merged with them is still repaired', async () => {
  const arena = createArena();
  const log = join(arena.root, 'runs');
  const worded = (unit, nth, mark) => ({
    ...findingOf(
      `Seen by ${unit} in try ${nth}`,
      `echo >>${log}\nv${unit}${nth}=${mark}\n# ${unit}\ngrep -q $v${unit}${nth} src/double.sh`,
    ),
    detail: 'It is wrong. '.repeat(200),
  });
  const script = ({ round, unit, prompt }) => {
    if (round === 'generate') return { files: solution('double') };
    if (round === 'refute')
      return reporting(
        ...[0, 1, 2, 3, 4].map((nth) => worded(unit, nth, unit + nth === '104' ? 'RARE' : ['ONE', 'TWO'][nth % 2])),
      );
    if (round === 'repair') return { files: solution('double', `ONE TWO ${prompt.includes('RARE') ? 'RARE' : ''}`) };
  };
  appendFileSync(log, '');

  const run = await runScripted(arena, script, { plan: planOf() });

  expect(arena.show('src/double.sh')).toContain('ONE TWO RARE');
  expect(readFileSync(log, 'utf8').length).toBeLessThan(100);
  expect(Math.max(...run.turns.map(({ prompt }) => prompt.length))).toBeLessThan(30_000);
});

test.each([
  ['rebut', 1],
  ['out-of-scope', 2],
])(
  'a finding that is answered with "%s" is ruled on %i times when the advisors raise it too',
  async (decision, times) => {
    const finding = needing('LATER');
    const more = (turn) => {
      if (turn.round === 'advise') return reporting({ ...finding, reproducer: `# Mine.\n${finding.reproducer}` });
      if (turn.question === 'rulings') return rulingAll(turn, decision);
    };

    const run = await runScripted(createArena(), campaignWith([finding], undefined, more), {
      plan: planOf([phaseOf('double'), phaseOf('triple')]),
    });

    expect([run.status, run.turns.filter(({ question }) => question === 'rulings').length]).toEqual([
      'complete',
      times,
    ]);
  },
);

/** The first ruling makes `second` a duplicate of `first`, and gives `first` this decision. Later ones order a repair. */
const merging = (first, second, decision) => (turn) => {
  const idOf = ({ title }) => new RegExp(`### (\\w+): ${title}`).exec(turn.prompt)?.[1];
  if (turn.question !== 'rulings' || !idOf(first) || !idOf(second)) return undefined;
  const ruling = decision === 'repair' ? { decision } : { decision, reason: 'Fine.', path: 'src/double.sh', line: 1 };
  return { answer: { rulings: { [idOf(first)]: ruling, [idOf(second)]: { decision: 'duplicate', of: idOf(first) } } } };
};

test.each([
  ['repaired', 'repair', 'FIRST SECOND', 1],
  ['rebutted', 'rebut', undefined, 0],
  ['set-aside', 'repair', 'NEITHER', 2],
])('a duplicate is %s with its original, at no further call', async (outcome, decision, mark, repairs) => {
  const findings = [needing('FIRST'), needing('SECOND')];

  const run = await runScripted(createArena(), campaignWith(findings, mark, merging(...findings, decision)), {
    plan: planOf(),
  });

  expect([run.status, ...outcomesOf(run)]).toEqual(['complete', outcome, outcome]);
  expect(roundsOf(run).filter((kind) => kind === 'repair')).toHaveLength(repairs);
  expect(run.turns.filter(({ question }) => question === 'rulings')).toHaveLength(Math.max(repairs, 1));
});

test('a finding that was wrongly ruled a duplicate is heard again, and repaired from its file', async () => {
  const arena = createArena();
  const findings = [needing('FIRST'), needing('SECOND')];
  const repairing = ({ round, prompt, cwd }) => {
    if (round !== 'repair') return undefined;
    const script = readFileSync(join(cwd, `.git/reproducers/${/^### (\w+):/m.exec(prompt)[1]}.sh`), 'utf8');
    return { files: solution('double', script.includes('SECOND') ? 'FIRST SECOND' : 'FIRST') };
  };
  const more = (turn) => repairing(turn) ?? merging(...findings, 'repair')(turn);

  const run = await runScripted(arena, campaignWith(findings, undefined, more), { plan: planOf() });

  expect(arena.show('src/double.sh')).toContain('FIRST SECOND');
  expect(outcomesOf(run)).toEqual(['repaired', 'repaired']);
});

test('findings that are ruled duplicates of each other stand, and the one with a reproducer is repaired for both', async () => {
  const ring = ({ question, schema }) => {
    if (question !== 'rulings') return undefined;
    const [a, b] = Object.keys(schema.properties.rulings.properties);
    return { answer: { rulings: { [a]: { decision: 'duplicate', of: b }, [b]: { decision: 'duplicate', of: a } } } };
  };
  const script = campaignWith([findingOf('Vague', null), needing('MENDED')], 'MENDED', ring);

  const run = await runScripted(createArena(), script, { plan: planOf() });

  expect(outcomesOf(run)).toEqual(['repaired', 'repaired']);
  expect(run.turns.flatMap(({ question }) => question ?? [])).toEqual(['brief', 'rulings']);
});

test('every distinct finding is heard, however many there are and however alike they look', async () => {
  const words = ['speed', 'names', 'tabs', 'locale', 'docs', 'style', 'passwords'];
  const scriptless = words.map((word) => ({ ...findingOf('Wrong', null), detail: `About ${word}, ${word}s.` }));
  const scripted = words.map((word) => findingOf('Lacks a mark', `grep -q ${word} src/double.sh`));
  const all = [...scriptless, ...scripted];
  const more = (turn) => {
    if (turn.round === 'refute') return reporting(...all.slice(5 * (turn.unit - 1), 5 * turn.unit));
    if (turn.question === 'rulings') return rulingAll(turn, 'rebut');
  };

  const run = await runScripted(createArena(), campaignWith([], undefined, more), { plan: planOf() });

  expect(outcomesOf(run)).toEqual(Array(14).fill('rebutted'));
});

test('a script that lacks the file which the fix writes still decides among the repairs', async () => {
  const arena = createArena();
  const more = ({ round, unit }) =>
    round === 'repair' ? { files: { [unit === '07' ? 'src/out.csv' : 'src/out.cvs']: 'id\n' } } : undefined;

  await runScripted(arena, campaignWith([findingOf('No file', 'grep -q id src/out.csv')], undefined, more), {
    plan: planOf([phaseOf('double', ['direct'], { owns: ['src'] })]),
  });

  expect(arena.show('src/out.csv')).toBe('id');
});

test('a judge can order the repair of a real defect whose script can never pass', async () => {
  const arena = createArena();
  const more = ({ question, schema }) =>
    question === 'rulings'
      ? {
          answer: {
            rulings: { [Object.keys(schema.properties.rulings.properties)[0]]: { decision: 'repair-without-script' } },
          },
        }
      : undefined;

  const run = await runScripted(arena, campaignWith([findingOf('Real', 'exit 1')], 'MENDED', more), { plan: planOf() });

  expect([outcomesOf(run), arena.show('src/double.sh')]).toEqual([['repaired'], expect.stringContaining('MENDED')]);
});

test('repairs that meet a finding go on while they pass more of the tests, each from the last', async () => {
  const arena = createArena();
  let rulings = 0;
  const more = ({ round, question, cwd }) => {
    if (question === 'rulings') rulings++;
    if (round !== 'repair') return undefined;
    const isBuiltOn = rulings === 1 || readFileSync(join(cwd, 'src/double.sh'), 'utf8').includes('MENDED');
    return isBuiltOn ? { files: { 'src/double.sh': `[ $1 -gt ${rulings} ] || echo $(($1 * 2)) # MENDED\n` } } : {};
  };

  const run = await runScripted(arena, campaignWith([needing('MENDED')], undefined, more), { plan: planOf() });

  expect([rulings, outcomesOf(run)]).toEqual([3, ['repaired']]);
});

test('a reproducer that passed its repair by luck does not hold up the final pass', async () => {
  const arena = createArena();
  const log = join(arena.root, 'runs');
  const lucky = findingOf('Racy', `echo >>${log}; [ $(($(wc -l <${log}) % 3)) = 0 ]`);

  const run = await runScripted(arena, campaignWith([lucky], 'MENDED'), { plan: planOf() });

  expect([run.status, roundsOf(run)]).toEqual(['complete', ['generate', 'refute', 'repair', 'advise']]);
});
