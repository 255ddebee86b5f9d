import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messagesFor } from '../../../actors/commander/messages/composing.ts';
import { fixPlan } from '../../../adapters/fix/fix-plan.ts';
import { standInMessage, styleOf } from '../../../machines/messages/style.ts';

const PROOF = 'Campaign c. The gate was green.';
const CONVENTIONAL = ['feat: add a', 'fix(ui): mend b', 'Initial commit'];
const SCOPED = ['feat(api): add a', 'fix(ui): mend b', 'docs(ui): say c'];
const AREAS = ['net/http: add a', 'os: mend b'];

function messageWith({ history = [], objective = 'Export orders as CSV.', subject, body = '', ...rest }) {
  const written = subject === undefined ? [] : [{ subject, body }];
  const facts = { mission: 'Export. Fixes #12, see #13.', paths: ['src/api/csv.js'], setAside: [], proof: PROOF };
  const phase = { id: 'csv-export', objective, refactor: false };
  return messagesFor({ ...facts, phase, style: styleOf(history), written, ...rest })[0];
}
const subjectWith = (facts) => messageWith(facts).split('\n')[0];

test.each([
  [[], 'Export orders as CSV', 'Update the code'],
  [['add a', 'mend b'], 'export orders as CSV', 'update the code'],
  [CONVENTIONAL, 'feat: export orders as CSV', 'fix: update the code'],
  [SCOPED, 'feat(api): export orders as CSV', 'fix(ui): update the code'],
  [['SHOP-7: Add a', 'SHOP-8: Mend b'], 'Export orders as CSV', 'SHOP-7: Update the code'],
  [['BUG: mend a', 'ENH: add b'], 'ENH: export orders as CSV', 'BUG: update the code'],
  [AREAS, 'csv: export orders as CSV', 'net/http: update the code'],
])('after %j, the plan gives "%s", and a workspace has "%s"', (history, subject, standIn) => {
  expect(messageWith({ history })).toBe(`${subject}\n\n${PROOF}\n`);
  expect(standInMessage(styleOf(history))).toBe(`${standIn}\n`);
});

test("a unit's subject keeps its own prefix, or is given the repository's", () => {
  expect(subjectWith({ history: CONVENTIONAL, subject: 'fix(csv): quote commas.' })).toBe('fix(csv): quote commas');
  expect(subjectWith({ history: CONVENTIONAL, subject: 'Quote commas' })).toBe('feat: quote commas');
  expect(subjectWith({ subject: 'toCsv quotes commas\r\nand more' })).toBe('toCsv quotes commas');
});

test.each([
  [['BUG: mend a'], 'BUG: quote commas', 'BUG: quote commas'],
  [AREAS, 'refs: quote commas', 'refs: quote commas'],
  [[':bug: Mend a'], ':bug: Quote commas', ':bug: Quote commas'],
  [['gh-7: Add a (#8)'], 'gh-7: Quote commas (#9)', 'Quote commas'],
  [['[SHOP-7] Add a'], '[SHOP-7] Quote commas (#12)', 'Quote commas (#12)'],
  [[], 'UTF-8: quote commas', 'UTF-8: quote commas'],
  [CONVENTIONAL, 'feat(csv)!: quote commas', 'feat(csv): quote commas'],
  [
    [],
    'Quote the commas in every field, so that a name such as this one stays whole',
    'Quote the commas in every field',
  ],
])('after %j, the subject "%s" becomes "%s"', (history, subject, expected) => {
  expect(messageWith({ history, subject, body: 'Rows broke.\n/merge' })).toBe(
    `${expected}\n\nRows broke.\n\n${PROOF}\n`,
  );
});

test("a fix's long command is not cut open, and its variables and the advice to units are left out", () => {
  const command = `pytest tests/test_csv.py::test_quotes --deselect=${'x'.repeat(40)}`;
  const { mission, phases } = fixPlan(`KEY=made-up ${command}`, 'c', '', {});
  expect(messageWith({ mission, phase: phases[0] }).replace(/(?<!\n)\n(?=.)/g, ' ')).toBe(
    `Make pytest test csv quotes pass\n\nMake \`${command}\` pass.\n\n${PROOF}\n`,
  );
});

test.each(['', ' ', 'x', '!!! ???', 'Complete fix', 'Carry on.', 'fixup! Start', 'long '.repeat(30), 'Closes #99'])(
  "the subject %j gives way to the plan's",
  (subject) => expect(subjectWith({ subject, body: 'Junk.' })).toBe('Export orders as CSV'),
);

test('a long objective gives a phrase and a few sentences', () => {
  const objective = `Export every order that the user can see as one CSV file, with a header row and quoted commas. ${'It is quick. '.repeat(300)}`;
  const message = messageWith({ objective });
  expect(message).toMatch(/^Export every order that the user can see as one CSV file\n\nExport .*quick\.\n\nCampaign/s);
  expect(message.length).toBeLessThan(420);
  expect(messageWith({ objective: 'Add CSV. It has a header.' })).toBe(`Add CSV\n\nIt has a header.\n\n${PROOF}\n`);
  expect(messageWith({ objective: 'Add CSV. Look first.', mission: 'Add CSV.' })).toBe(`Add CSV\n\n${PROOF}\n`);
  expect(subjectWith({ objective: 'x'.repeat(4000) })).toBe('Implement csv export');
  expect(subjectWith({ history: CONVENTIONAL, objective: 'Make `npm test` pass.' })).toBe('fix: make `npm test` pass');
});

test('only what the mission closes is closed, and findings that were set aside are listed', () => {
  const body =
    'It also fixes #13, like #13 and #14.\n\n- one\n- two\n\nFixes #12\nCloses #9\nSigned-off-by: A <a@example.com>';
  expect(messageWith({ subject: 'Quote commas', body, setAside: ['a.js:1: Drops @all rows'] })).toBe(
    `Quote commas\n\nIt also fixes no. 13, like #13 and no. 14.\n\n- one\n- two\n\nFixes #12\n\nReported in review and set aside, not fixed:\n\n- a.js:1: Drops all rows\n\n${PROOF}\n`,
  );
});

test('whatever a model writes, the message is short, and nothing in it takes effect', () => {
  const piece = fc.constantFrom(
    ...[
      '\n',
      '\n\n',
      '\r',
      ' ',
      ' ',
      '\0',
      '\x1b[31m',
      '\u202e',
      '\u200b',
      '\ud800',
      '@',
      '#',
      ':',
      '-',
      '9',
      '[',
      ']',
    ],
    ...[
      'Add words ',
      'word '.repeat(13),
      'Co-authored-by',
      'Signed-off-by: A',
      'Fixes ',
      'GH-',
      'skip ci',
      '---',
      'a/b',
    ],
    'https://example.com/a/b/issues/9',
  );
  const words = fc.array(piece, { maxLength: 30, size: 'max' }).map((parts) => parts.join(''));
  const check = (subject, body, objective, finding) => {
    const message = messageWith({ subject, body, objective, setAside: [finding] });
    expect(message).toMatch(/^[^\n]{1,72}\n\n/);
    expect(message.length).toBeLessThan(1200);
    expect(message).not.toMatch(
      /(?!\n)[\p{Cc}\p{Cf}\p{Cs}]|#9|\bGH-9|issues\/9|\[skip ci\]|^---|^#|^Co-authored-by *:/imu,
    );
    expect(execFileSync('git', ['interpret-trailers', '--parse'], { input: message }).length).toBe(0);
  };
  fc.assert(fc.property(words, words, words, words, check), { seed: 16, numRuns: 100 });
});
