import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findNeed } from '../../../machines/round/needs.ts';

const change = (path, lines, kind = 'modified') => ({
  path,
  kind,
  opaque: false,
  addedLines: lines.split('\n'),
  removedCount: 0,
});
const FILES = ['src/index.js', 'src/utils.py', 'src/add.js', 'package.json'];
const needs = (kept, dropped, texts = {}) =>
  findNeed({ kept: [kept], dropped: [dropped], files: FILES, texts }) !== undefined;

test.each([
  ['src/a.js', "import big from '../lib/big-numbers.js';", 'lib/big-numbers.js'],
  ['src/a.ts', "import { big } from '../lib/big.js';", 'lib/big.ts'],
  ['src/a.ts', "} from '@/lib/big';", 'lib/big/index.ts'],
  ['src/a.js', "const table = join(here, '../data/rates.json');", 'data/rates.json'],
  ['src/a.py', '    from lib.big import sum', 'lib/big.py'],
  ['src/a.py', '    from lib import utils', 'lib/utils.py'],
  ['src/a.py', '    import helpers', 'helpers.py'],
  ['src/a.py', "    rates = open('rates.csv').read()", 'rates.csv'],
  ['src/lib.rs', '#[cfg(windows)] mod console;', 'src/console.rs'],
  ['src/lib.rs', 'const A: &str = include_str!("../words.txt");', 'words.txt'],
  ['cmd/a.go', '\t"example.com/shop/internal/money"', 'internal/money/money.go'],
  ['src/a.c', '#include "../compat/win.h"', 'compat/win.h'],
  ['src/a.sh', '. ./lib/big', 'lib/big'],
])('%s with `%s` needs the new file %s', (path, line, lost) => {
  expect(needs(change(path, line), change(lost, '', 'added'))).toBe(true);
});

test.each([
  ['src/a.js', "import test from 'node:test';", 'test.js'],
  ['src/a.js', "import debug from 'debug';", 'debug.js'],
  ['src/a.js', "import { add } from './add.js';", 'add.js'],
  ['src/a.js', "import a from './index.js';", 'scratch/index.js'],
  ['src/a.js', '// The plan is in notes.md', 'notes.md'],
  ['src/a.js', "writeFileSync('report.csv', rows);", 'report.csv'],
  ['src/a.js', 'const out = total + 1;', 'out'],
  ['src/a.py', 'from . import utils', 'tmp/utils.py'],
  ['src/a.py', "with open('sums.txt', 'w') as file:", 'sums.txt'],
  ['src/README.md', 'See try.js', 'try.js'],
  ['cmd/a.go', '\t"example.com/shop/internal/money"', 'internal/money/money_test.go'],
  ['src/a.py', 'from logging import debug', 'debug.py'],
  ['src/a.js', "const STORE = 'past.json';\nwriteFileSync(STORE, text);", 'past.json'],
])('%s with `%s` does not need the new file %s', (path, line, lost) => {
  expect(needs(change(path, line), change(lost, '', 'added'))).toBe(false);
});

test.each([
  [true, 'src/a.py', 'return text.shout(a)', 'lib/text.py', 'def shout(a):'],
  [true, 'src/a.js', 'return LIMIT;', 'lib/limits.js', 'export const LIMIT = 3;'],
  [true, 'src/a.js', "say('farewell');", 'locales/en.json', '  "farewell": "Bye",'],
  [true, 'src/a.py', '    import requests', 'requirements.txt', 'requests>=2'],
  [true, 'src/package.json', '"pad": "1"', 'package-lock.json', '"pad": {'],
  [false, 'src/a.js', 'export const shout = 1;', 'README.md', 'shout: says it loudly'],
  [false, 'src/a.js', 'export function shout() {}', 'bin/cli.js', 'shout();'],
  [false, 'src/a.js', 'return result;', 'bin/cli.js', '  const result = 1;'],
  [true, 'Cargo.lock', 'name = "pad"', 'other/Cargo.toml', 'pad = "1"'],
  [false, 'src/a.js', 'return process.env.LIMIT ?? 3;', '.env.example', 'LIMIT=3'],
  [false, 'src/a.js', "typeof a === 'string'", 'bin/cli.js', "say('of type string');"],
  [false, 'src/a.js', 'return double;', 'test/a.test.js', 'function double() {'],
  [false, 'src/a.js', 'return version;', 'package.json', '  "version": "2.0.0",'],
])('it is %s that %s with `%s` needs %s with `%s`', (isNeeded, path, line, lost, lostLine) => {
  expect(needs(change(path, line), change(lost, lostLine))).toBe(isNeeded);
});

test('a name that the dropped file already had is not needed from its change', () => {
  const parts = [change('src/a.js', 'shout();'), change('lib/text.js', 'export function shout(loud) {')];
  expect(needs(...parts, { 'lib/text.js': { before: 'export function shout() {' } })).toBe(false);
});

test('a relative import of a dropped file is found, whatever the file is called', () => {
  const name = fc.stringMatching(/^[a-z][\w+$()[\]-]{0,12}$/);
  fc.assert(
    fc.property(name, name, fc.constantFrom('', '.js'), (folder, file, suffix) => {
      const kept = change('src/a.js', `const a = require('../${folder}/${file}${suffix}');`);
      expect(needs(kept, change(`${folder}/${file}.js`, '', 'added'))).toBe(true);
    }),
    { seed: 13, numRuns: 300 },
  );
});
