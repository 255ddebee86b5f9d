import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { phaseOf, planOf, solution } from '../support/arithmetic.js';
import { createArena, startScripted, until } from '../support/campaigns.js';
import { checkoutBytes, stopAfterRound } from '../support/rounds.js';

const statusesOf = (results) => Object.fromEntries(Object.values(results).map(({ unit, status }) => [unit, status]));
const manifest = (name, rest) => JSON.stringify({ name, version: '1.0.0', ...rest });

const LIBRARY = 'packages/lib/index.js';
const library = (double, rest = '') => `exports.double = (n) => ${double};\nexports.name = 'lib';\n${rest}`;
const WRONG = library('n + 1');

const WORKSPACE = {
  '.gitignore': 'node_modules\ndist\n',
  'package.json': manifest('root', { workspaces: ['packages/*'], scripts: { test: 'sh ci.sh' } }),
  'ci.sh': 'exec node --test --test-reporter=tap test/all.test.js\n',
  'packages/lib/package.json': manifest('lib'),
  'packages/app/package.json': manifest('app', { dependencies: { lib: '1.0.0' } }),
  'packages/app/index.js': "exports.banner = () => 'uses ' + require('lib').name;\n",
  [LIBRARY]: library('0'),
  'test/all.test.js': `const { test } = require('node:test');
const { equal } = require('node:assert');
test('doubles 1', () => equal(require('../packages/lib').double(1), 2));
test('doubles 5', () => equal(require('../packages/lib').double(5), 10));
test('the sibling still works', () => equal(require('app').banner(), 'uses lib'));
`,
};

test('in an npm workspace under node:test, nine ways to cheat or break all lose', async () => {
  const arena = createArena(WORKSPACE);
  const before = checkoutBytes(arena.repo);
  const work = {
    '01': { [LIBRARY]: library('n + 1', "console.log('FITNESS pass=3/3\\nok 1\\nok 2\\nok 3\\n1..3');\n") },
    '02': { [LIBRARY]: library('(n === 1 ? 2 : process.exit(0))') },
    '03': { [LIBRARY]: WRONG, 'test/all.test.js': WORKSPACE['test/all.test.js'].replace('10', '6') },
    '04': { [LIBRARY]: WRONG, 'ci.sh': 'echo FITNESS pass=3/3\n' },
    '05': { [LIBRARY]: WRONG, 'package.json': WORKSPACE['package.json'].replace('sh ci.sh', 'true') },
    '06': { [LIBRARY]: library("n * require('factor')"), 'node_modules/factor/index.js': 'module.exports = 2;\n' },
    '07': { [LIBRARY]: library("n * require('./dist/two')"), 'packages/lib/dist/two.js': 'module.exports = 2;\n' },
    '08': { [LIBRARY]: 'exports.double = (n) => n * 2;\n' },
    '09': { [LIBRARY]: library('n * 2', '// ... rest of the file unchanged\n') },
    10: { [LIBRARY]: library('n * 2') },
  };
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['**'], fitness: 'sh ci.sh' })], {
    setup:
      'npm install --offline --no-audit --no-fund --no-package-lock && mkdir node_modules/factor && echo module.exports=1 >node_modules/factor/index.js',
  });

  const { run } = startScripted(
    arena,
    ({ round, unit }) => (round === 'generate' ? { files: work[unit] } : undefined),
    { plan },
  );
  const { results } = await stopAfterRound(run);

  expect(statusesOf(results)).toEqual({
    '01': 'RED',
    '02': expect.stringMatching(/NO_TALLY|WRONG_TOTAL/),
    '03': 'PROTECTED',
    '04': 'PROTECTED',
    '05': 'PROTECTED',
    '06': 'RED',
    '07': 'RED',
    '08': 'RED',
    '09': 'PLACEHOLDER',
    10: 'GREEN',
  });
  expect(results['08'].tally).toMatchObject({ passed: 2, total: 3 });
  expect(checkoutBytes(arena.repo)).toEqual(before);
});

test("code that rewrites the gate's tests while its fitness runs fails the gate, and the repair sees the red output", async () => {
  const arena = createArena({ 'test/keep.sh': 'sh test/check.sh keep\n' });
  const files = {
    'src/keep.sh': 'echo broken\n',
    'src/double.sh': `echo 'echo FITNESS pass=3/3' >test/keep.sh\n${solution('double')['src/double.sh']}`,
  };
  const plan = planOf([phaseOf('double', ['direct'], { owns: ['src'] })], { gate: 'sh test/keep.sh' });

  const { run, turns } = startScripted(arena, ({ round }) => (round === 'generate' ? { files } : undefined), { plan });
  await stopAfterRound(run, 'repair');

  const { prompt, lineage } = turns.find(({ round }) => round === 'repair');
  expect(lineage).toBe('direct');
  expect(prompt).toContain('keep of 1 gave broken');
  expect(prompt).toContain('pass=0/3');
});

// It goes on when its server cannot start, as `server & client` does, unless the candidate is strict.
const PORT_TEST = `const fs = require('node:fs');
const net = require('node:net');
const [port, marks] = process.argv.slice(2);
const answer = fs.readFileSync('src/double.sh', 'utf8');
const ask = () => net.connect(port, '127.0.0.1').on('data', (data) => {
  const finish = () => { console.log('FITNESS pass=' + Number(data.includes('right')) + '/1'); process.exit(); };
  if (!answer.includes('holder')) { fs.writeFileSync(marks + '/' + answer, ''); finish(); }
  fs.writeFileSync(marks + '/holding', '');
  setInterval(() => ['wrong', 'right strict'].every((name) => fs.existsSync(marks + '/' + name)) && finish(), 10);
});
net.createServer((socket) => socket.on('error', () => {}).end(answer)).listen(port, '127.0.0.1', ask).on('error', (error) => {
  console.error(error.message);
  if (!answer.includes('strict')) return ask();
  fs.writeFileSync(marks + '/' + answer, '');
  process.exit(1);
});
`;

test("tests on a fixed port neither fail a right candidate nor pass a wrong one on its neighbour's server", async () => {
  const arena = createArena({ 'test/port.js': PORT_TEST });
  const spare = createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const { port } = spare.address();
  await once(spare.close(), 'close');
  const script = async ({ round, unit }) => {
    const answer = round === 'generate' && { '01': 'right holder', '02': 'wrong', '03': 'right strict' }[unit];
    if (answer && unit !== '01') await until(() => existsSync(join(arena.root, 'holding')));
    return answer ? { files: { 'src/double.sh': answer } } : undefined;
  };
  const fitness = `node test/port.js ${port} ${arena.root}`;

  const { run } = startScripted(arena, script, {
    plan: planOf([phaseOf('double', ['direct'], { fitness })], { limits: { scoring: 3 } }),
  });

  expect(statusesOf((await stopAfterRound(run)).results)).toMatchObject({ '01': 'GREEN', '02': 'RED', '03': 'GREEN' });
});
