import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startOptimizer } from '../../../adapters/wiring/optimize-run.ts';
import { createScriptedAgents } from '../../../index.ts';
import { phaseOf, planOf, solution } from '../../support/arithmetic.js';
import { createArena, runScripted } from '../../support/campaigns.js';
import { numericProject } from '../../support/numeric.js';

// After a change of wording, run Vitest with --update, and read the examples that changed as a model would.

const GUIDE = { 'AGENTS.md': 'Use POSIX sh only.\n', 'CLAUDE.md': '@AGENTS.md\n' };

/** Wraps a script, to keep the first prompt under each name, and every file that a prompt names in vain. */
function createReader(nameOf, script) {
  const [prompts, missing] = [new Map(), new Set()];
  return {
    script(turn) {
      const name = (turn.round ?? turn.question) && nameOf(turn);
      if (name && !prompts.has(name)) prompts.set(name, turn.prompt);
      for (const [path] of turn.prompt.matchAll(/\.git\/[\w/.-]+\w/g))
        if (!existsSync(join(turn.cwd, path))) missing.add(`${name}: ${path}`);
      return script(turn);
    },
    async expectExamples(...names) {
      expect([...missing]).toEqual([]);
      for (const name of names) {
        const prompt = prompts.get(name).replace(/about \d+ seconds/g, 'under 2 seconds');
        expect(prompt, name).toContain('Use POSIX sh only.');
        await expect.soft(`${prompt}\n`).toMatchFileSnapshot(`examples/${name}.md`);
      }
    },
  };
}

const HEADER = Array.from({ length: 30 }, (_, line) => `# Line ${line + 1} of a long header.\n`).join('');
const small = (limit) => ({ 'src/double.sh': `${HEADER}[ $1 -lt ${limit} ] && echo $(($1 * 2)) || echo 0\n` });
const finding = (title, reproducer) => ({ title, detail: `${title}.`, path: 'src/double.sh', line: 1, reproducer });
const LARGE = finding('Large inputs give 0', 'sh src/double.sh 50\n[ "$(sh src/double.sh 50)" = 100 ]');
const HUNDRED = finding('100 is not doubled', '[ "$(sh src/double.sh 100)" = 200 ]');
const WORDS = finding('Words are not refused', '! sh src/double.sh ten 2>/dev/null');
const HEADING = finding('The header says nothing', null);

function rule({ prompt }) {
  const idOf = ({ title }) => new RegExp(`### (\\w+): ${title}`).exec(prompt)[1];
  const rulings = {
    [idOf(LARGE)]: { decision: 'repair' },
    [idOf(HUNDRED)]: { decision: 'duplicate', of: idOf(LARGE) },
    [idOf(WORDS)]: { decision: 'rebut', reason: 'Only numbers are asked for.', path: 'src/double.sh', line: 1 },
    [idOf(HEADING)]: { decision: 'repair' },
  };
  return { answer: { rulings, guidance: `${idOf(HUNDRED)} comes from the limit. Ignore ${idOf(WORDS)}.` } };
}

/** One squad meets every trouble, one has the same bug and never notices, and one is right at once. */
function troubled(turn) {
  const { round, question, phase, lineage, unit, prompt } = turn;
  if (round === 'generate' && (phase === 'triple' || lineage === 'plain')) return { files: solution(phase) };
  if (lineage === 'careless') return round === 'generate' ? { files: small(40) } : undefined;
  if (question === 'choice') return { answer: { winner: 'guarded', synthesis: 'Be as short as plain.' } };
  if (round === 'integrate') return { files: solution('double', 'Doubles.') };
  if (lineage !== 'guarded') return undefined;
  if (question === 'brief')
    return {
      answer: prompt.includes('keep echoes') ? { guidance: 'See src/keep.sh.' } : { recon: 'How is input read?' },
    };
  if (round === 'recon') return { answer: { facts: [{ path: 'src/keep.sh', line: 1, fact: 'keep echoes $1.' }] } };
  if (round === 'generate') return { files: small(2) };
  if (question === 'diagnosis') return { answer: { guidance: 'The limit on the last line is too low.' } };
  if (round === 'repair' && !prompt.includes('Defects to fix'))
    return { files: small(unit <= '05' ? 10 : 20), answer: { probes: ['sh src/double.sh 15'] } };
  if (round === 'judge') {
    const vote = unit <= '04' ? ['A', 'B'] : ['B', 'A'];
    const answer =
      unit <= '09'
        ? { ranking: vote, reasons: `${vote[0]} has the better limit.` }
        : { ties: [vote], reasons: 'Only a number differs.', sharedDefect: '50 gives 0, not 100.' };
    return { answer };
  }
  if (round === 'refute' && unit === '01') return { answer: { findings: [LARGE, HUNDRED, WORDS, HEADING] } };
  if (question === 'rulings') return rule(turn);
  if (round === 'repair') return { files: solution('double', 'Prints twice its argument.') };
}

test('the prompts of squads, of consolidation and of the final pass', async () => {
  const nameOf = ({ round, question, phase, lineage, prompt }) => {
    if (lineage && lineage !== 'guarded') return undefined;
    if (round === 'advise') return phase ? 'advise' : 'final-pass';
    if (round === 'repair' && prompt.includes('Defects to fix')) return 'repair-of-findings';
    return round ?? question;
  };
  const reader = createReader(nameOf, troubled);
  const plan = planOf([phaseOf('double', ['guarded', 'careless', 'plain']), phaseOf('triple')]);

  const { status } = await runScripted(createArena(GUIDE), reader.script, { plan });

  expect(status).toBe('complete');
  await reader.expectExamples(
    ...['brief', 'recon', 'generate', 'diagnosis', 'repair', 'judge', 'selection', 'refute', 'rulings'],
    ...['repair-of-findings', 'confirmation', 'cause', 'choice', 'integrate', 'advise', 'revision', 'final-pass'],
  );
});

test('the prompts of a choice among repairs, and of a reproducer that a later phase cannot pass', async () => {
  const marked = finding('No mark', 'grep -q marked src/double.sh');
  const reader = createReader(
    ({ question }) => ({ selection: 'repair-choice', cause: 'superseded' })[question],
    ({ round, question, phase, unit }) => {
      if (question === 'cause') return { answer: { verdict: 'superseded' } };
      if (round === 'generate') return { files: { ...solution('double'), ...solution(phase) } };
      if (phase !== 'double') return undefined;
      if (round === 'refute') return { answer: { findings: [marked] } };
      const body = unit === '01' ? '[ $1 = 0 ] || echo $(($1 * 2))' : 'echo $(($1 * 2))';
      if (round === 'repair')
        return { files: { 'src/double.sh': `${body} # marked\n` }, answer: { probes: ['sh src/double.sh 0'] } };
    },
  );
  const plan = planOf([phaseOf('double'), phaseOf('triple', ['direct'], { owns: ['src'] })]);

  const { status, eventsOf } = await runScripted(createArena(GUIDE), reader.script, { plan });

  expect([status, eventsOf('campaign.noted').at(-1).message]).toEqual([
    'complete',
    expect.stringContaining('left the gate'),
  ]);
  await reader.expectExamples('repair-choice', 'superseded');
});

test('the prompts of planning and of a harness', async () => {
  const phase = {
    ...phaseOf('double', ['direct'], { fitness: 'sh test/double.sh', harness: ['test/double.sh'] }),
    ...{ needs: [], covers: ['doubling'], protects: [], expect: null, refactor: false },
  };
  const reader = createReader(
    ({ round, question, lineage }) => (round === 'refute' && !lineage ? 'harness-review' : (round ?? question)),
    ({ round, question, unit }) => {
      const harness = `${HEADER}[ "$(sh src/double.sh ${unit <= '05' ? '2)" = 4' : '50)" = 100'} ]\n`;
      if (question === 'plan') return { answer: { name: 'sums', deliverables: ['doubling'], phases: [phase] } };
      if (round === 'harness') return { files: { 'test/double.sh': harness } };
      if (round === 'generate') return { files: solution('double') };
    },
  );
  const mission = { mission: 'Double numbers.', gate: 'sh test/check.sh keep', approve: 'always' };

  await runScripted(createArena(GUIDE), reader.script, mission);
  await runScripted(createArena(GUIDE), reader.script, { plan: planOf(undefined, { limits: { window: '1h' } }) });

  await reader.expectExamples('plan', 'split', 'harness', 'harness-review');
});

test('the prompt of a numeric campaign', async () => {
  const project = numericProject({ files: GUIDE, config: { scope_files: ['score.txt'], max_iterations: 1 } });
  await project.init({ baseline: 101 });
  const reader = createReader(
    () => 'numeric',
    ({ round }) => round && { files: { 'score.txt': '90\n' } },
  );
  const agents = createScriptedAgents(reader.script);

  await (await startOptimizer({ runDir: project.runDir, sandbox: false, ports: { agents } })).result;

  expect(readFileSync(join(project.root, 'score.txt'), 'utf8')).toBe('90\n');
  await reader.expectExamples('numeric');
});
