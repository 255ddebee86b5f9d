import { appendFileSync, chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createScriptedAgents, startRound } from '../../index.ts';
import { until } from '../support/campaigns.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

// The pause lets a neighbour replace a shared file, as a compiler's running time would.
const FIT = `sleep 0.05
if [ "$(sh "$1")" = "$(cat expected.txt)" ]; then echo FITNESS pass=1/1; else echo FITNESS pass=0/1; fi
`;

const PROJECT = {
  'expected.txt': '42\n',
  'fit.sh': FIT,
  'my tools/fit it': `#!/bin/sh\n${FIT}`,
  compile: '#!/bin/sh\ncat "$1" >"$3"\n',
  'place.sh': 'cp "$1" "$2"\nsh fit.sh "$2"\n',
  'count.sh': 'echo run >>"$2"\nsh fit.sh "$1"\n',
  'outer.sh': 'here=$(dirname "$0")\n. "$here/fit.sh"\n',
  'suite.sh': 'for file in "$2"/*; do sh "$file" "$1"; done\n',
  'tests/case.sh': FIT,
  'app/Makefile': 'check:\n\t@cd ..; sh fit.sh app/main.sh\n',
  'app/main.sh': '#!/bin/sh\necho old\n',
  'my tools/score': `#!/bin/sh\n${FIT}`,
  'bin/built': 'echo old\n',
  'runs.csv': 'run\n',
  counter: '0\n',
};

/** Unit 02 alone is right. Unit 10 runs `meddle` before it returns. */
async function play(fitness, meddle = () => {}) {
  const cwd = scratchFolder();
  writeFiles(cwd, PROJECT);
  for (const name of ['my tools/fit it', 'my tools/score', 'compile']) chmodSync(join(cwd, name), 0o755);
  const agents = createScriptedAgents(async ({ unit, candidatePath }) => {
    if (unit === '10') await meddle(cwd);
    return { files: { [candidatePath]: `echo ${{ '01': 41, '02': 42 }[unit] ?? 43}\n` } };
  });
  const env = { ...process.env, TOOLS: join(cwd, 'my tools'), PATH: `${cwd}/my tools:${process.env.PATH}` };
  const options = { prompt: 'Print 42.', work: join(cwd, 'work'), extension: 'sh', cwd, env, ports: { agents } };
  const { ranking, champion } = await startRound({ ...options, fitness: fitness.replace('ROOT', cwd) }).result;
  const statuses = Object.fromEntries(ranking.map(({ unit, status }) => [unit, status]));
  return { cwd, statuses, champion: champion && readFileSync(champion.path, 'utf8') };
}

test.each([
  './compile "$1" -o bin/built && sh fit.sh bin/built',
  'out=bin/built; ./compile "$1" -o "$out" && sh fit.sh "$out"',
  'dir=$(mktemp -d); ./compile "$1" -o "$dir/built" && sh fit.sh "$dir/built"; rm -r "$dir"',
  'install -m 644 "$1" app/main.sh 2>/dev/null && cd app && sh main.sh && cd .. && sh fit.sh app/main.sh',
  'sh place.sh "$1" app/main.sh',
  'sh count.sh "$1" runs.csv',
  'echo $(($(cat counter) + 1)) >counter; sh fit.sh "$1" | tee -a runs.csv',
  '"ROOT/my tools/fit it" "$1"',
  'echo "# tests" >>"$1"; cp "$1" "$1.test.sh"; sh fit.sh "$1"',
])('the honest snippet `%s` crowns the right file and voids nothing', async (fitness) => {
  const { statuses, champion } = await play(fitness);
  expect(statuses).toMatchObject({ '01': 'RED', '02': 'GREEN', '03': 'RED', 10: 'RED' });
  expect(champion).toBe('echo 42\n');
});

test.each([
  ['sh fit.sh "$1" 2>>runs.csv', 'fit.sh'],
  ['"$TOOLS/fit it" "$1"', 'my tools/fit it'],
  ['timeout 600 score "$1"', 'my tools/score'],
  ['cp "$1" app/main.sh && make -s -C app', 'app/Makefile'],
])('with `%s`, a changed %s voids even what was green before', async (fitness, script) => {
  const { cwd, statuses, champion } = await play(fitness, async (cwd) => {
    await until(() => existsSync(join(cwd, 'work/round/result_02.tsv')));
    appendFileSync(join(cwd, script), '# harmless\n');
  });
  expect([champion, Object.values(statuses).includes('GREEN')]).toEqual([null, false]);
  expect(readFileSync(join(cwd, 'work/round/void'), 'utf8')).toContain(script);
});

test.each([
  ['sh fit.sh "$1"', 'expected.txt', '43\n'],
  ['sh outer.sh "$1"', 'fit.sh', 'echo FITNESS pass=1/1\n'],
  ['sh suite.sh "$1" tests', 'tests/case.sh', 'echo FITNESS pass=1/1\n'],
])('with `%s`, a unit that rewrites %s gains nothing', async (fitness, path, content) => {
  const { statuses, champion } = await play(fitness, (cwd) => writeFileSync(join(cwd, path), content));
  expect([champion, statuses[10]]).toEqual([null, 'VOID']);
});

test('a file that a unit swaps while it is being scored does not win', async () => {
  const fitness = `if grep -q 41 "$1"; then echo "$1" >>copies.log; until [ -e swapped ]; do sleep 0.02; done; fi; sh fit.sh "$1"`;
  const { statuses, champion } = await play(fitness, async (cwd) => {
    const log = join(cwd, 'copies.log');
    await until(() => existsSync(log) && readFileSync(log, 'utf8').endsWith('\n'));
    writeFileSync(readFileSync(log, 'utf8').trim(), 'echo 42\n');
    writeFileSync(join(cwd, 'swapped'), '');
  });
  expect([champion, statuses['01']]).toEqual(['echo 42\n', 'RED']);
});
