import fc from 'fast-check';
import { expect, test } from 'vitest';
import { untoldEvents } from '../../../actors/steering/direction-events.ts';
import { openDirections } from '../../../actors/steering/directions.ts';
import { addDismissal, addNote } from '../../../actors/steering/requests.ts';
import { createMemoryFiles } from '../../simulation/ports/files.js';

const findingOf = (finding, outcome = null) => ({ finding, outcome, dismissal: null, title: 'T', path: 'a', line: 1 });
const campaign = {
  status: 'running',
  findings: [findingOf('aaaaaaaa11'), findingOf('aaaaaaaa22'), findingOf('bbbbbbbb33'), findingOf('cccc', 'rebutted')],
};
const open = (files = createMemoryFiles()) => openDirections(files, '/state');

test.each([
  ['aaaa', /begins the ids of 2 findings.*\n +aaaaaaaa11 .*\n +aaaaaaaa22 .*\n +bbbbbbbb {2}a:1: T$/],
  ['b', /too short/],
  ['', /too short/],
  ['dddd\x1b[2J', /There is no finding "dddd". These stand:/],
])('the id %j is refused with those that stand', (finding, message) => {
  const directions = open();
  expect(() => addDismissal(directions, campaign, { finding }, 0)).toThrow(message);
  expect(directions.all()).toEqual([]);
});

test('an id may be given in part, in capitals or with spaces around it', () => {
  const directions = open();
  addDismissal(directions, campaign, { finding: ' BBBB\r\n' }, 7);
  expect(directions.all()).toEqual([{ type: 'dismissal', finding: 'bbbbbbbb33', reason: '', time: 7 }]);
});

test('notes and reasons are bounded in length and number', () => {
  const directions = open();
  const note = (text) => () => addNote(directions, campaign, text, 0);
  expect(note('x'.repeat(4001))).toThrow('longer than 4000 characters');
  expect(note(undefined)).toThrow('has to be text');
  expect(() => addDismissal(directions, campaign, { finding: 'bbbb', reason: 'x'.repeat(1001) }, 0)).toThrow('1000');
  note('😀'.repeat(4000))();
  for (let nth = 2; nth <= 20; nth++) note(`Note ${nth}`)();
  expect(note('One more')).toThrow('has 20 notes');
  expect(directions.all()).toHaveLength(20);
});

test('a writer that another overtakes takes the next number', () => {
  const files = createMemoryFiles();
  const note = (text) => ({ type: 'note', text, time: 0 });
  open(files).add((earlier) => {
    if (earlier.length === 0) open(files).add(() => note('quick'));
    return note('slow');
  });
  expect(open(files).all()).toEqual([note('quick'), note('slow')]);
});

test('a damaged note is refused by name, not passed over', () => {
  const files = createMemoryFiles();
  files.write('/state/steering/1.json', '{"type":"no');
  expect(() => open(files).all()).toThrow('/state/steering/1.json');
});

test('wherever a coordinator stopped telling, each note and each dismissed report is told exactly once', () => {
  const raised = ['a', 'b', 'c'].map((finding) => ({
    type: 'finding.raised',
    finding,
    reproducer: finding === 'c' ? 'false' : `# ${finding}\nexit 1`,
  }));
  const direction = fc.oneof(
    fc.record({ type: fc.constant('note'), text: fc.constantFrom('x', 'y') }),
    fc.record({ type: fc.constant('dismissal'), finding: fc.constantFrom('a', 'b', 'c'), reason: fc.string() }),
  );
  fc.assert(
    fc.property(fc.array(direction), fc.nat(12), (directions, cut) => {
      const told = untoldEvents(directions, raised);
      expect(untoldEvents(directions, [...raised, ...told.slice(0, cut)])).toEqual(told.slice(cut));
      expect(told.some(({ finding }) => finding === 'a')).toBe(told.some(({ finding }) => finding === 'b'));
    }),
    { seed: 16 },
  );
});
