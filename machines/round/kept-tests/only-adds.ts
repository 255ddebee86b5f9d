import { withoutLiftedMarks } from './lifted-marks.ts';
import { outline } from './reading/outline.ts';
import { INDENTED, itemsOf, type Part } from './reading/part.ts';
import { syntaxOf } from './reading/syntax.ts';
import { definedName, isDisarming, isDisarmingDecorator } from './switch-offs.ts';

/** Where a group may gain items. Nothing inside an assertion may, and a new argument must not displace an old one. */
type Room = 'anywhere' | 'at the end' | 'none';

const ASSERTION =
  /^(assert(?!All$)\w*|debug_assert\w*|Assert|XCTAssert\w*|[Ee]xpect|(EXPECT|ASSERT)_\w+|REQUIRE|CHECK|shouldBe|eql|(deep|strict|deepStrict)?[Ee]qual)$/;
/** What has to grow with each test: a plan, the length of a table, or a closing message. */
const COUNT_OF_TESTS =
  /(?<=(?:echo |['"])1\.\.|\b(?:plan|assertions|done_testing)[( ]|\btests => )\d+|(?<=; )\d+(?=\] =)|\b\d+ (?:test|check|case)s?\b/g;
const LISTS_ITS_ARGUMENTS = /^(of|asList|\w+Of|each|Values|assertAll|DescribeTable|const|var|in)$/;

/**
 * Whether a file of tests was only added to. Each old statement, row and argument must still be there whole, in order and
 * in the block that it was in, and nothing new may switch it off. Comments, imports and formatting are free.
 */
export function onlyAdds(path: string, before: string, after: string): boolean {
  const syntax = syntaxOf(path);
  const read = (text: string): Part[] => outline(text.replace(COUNT_OF_TESTS, '0'), syntax);
  if (before === after) return true;
  const lifted = withoutLiftedMarks(path, withoutLiftedMarks(path, before, after), after, 'skip');
  return growsFrom(read(lifted), read(after));
}

export const growsFrom = (old: Part[], now: Part[]): boolean => holds(old, now, 'anywhere');

/** Each new item is tried once, against the first old one that is still missing, so the time is linear. */
function holds(old: Part[], now: Part[], room: Room, disarms = isDisarming): boolean {
  const added: Part[][] = [];
  let [found, at] = [0, 0];
  while (at < now.length) {
    const { length, isWhole } = commonRun(old, found, now, at, room);
    const start = at;
    at += length;
    if (isWhole) found += length;
    else if (room === 'none' || (room === 'at the end' && found < old.length)) return false;
    else {
      while (at === start || (at < now.length && !now[at]?.opens)) at++;
      added.push(now.slice(start, at));
    }
  }
  if (found < old.length) return false;
  const names = new Set(added.length > 0 ? itemsOf(old).flatMap((item) => definedName(item) ?? []) : []);
  return !added.some((item) => disarms(item) || names.has(definedName(item) ?? ''));
}

/** The parts that agree, up to where an item ends on both sides: a formatter may have joined or split lines. */
function commonRun(
  old: Part[],
  from: number,
  now: Part[],
  at: number,
  room: Room,
): { length: number; isWhole: boolean } {
  let isAssertion = false;
  for (let length = 0; ; length++) {
    const [was, is] = [old[from + length], now[at + length]];
    if (length > 0 && (!was || was.opens) && (!is || is.opens)) return { length, isWhole: true };
    if (!was || !is) return { length, isWhole: false };
    const last = length > 0 ? old[from + length - 1] : undefined;
    const movesComma = last && (was.opens === 'comma' || is.opens === 'comma');
    const inner = room === 'none' || (isAssertion && !isBody(was, last)) ? 'none' : roomIn(old, from + length, last);
    if (movesComma || !isKept(was, is, inner)) return { length, isWhole: false };
    isAssertion ||= ASSERTION.test(was.text) && old[from + length + 1]?.text !== 'in';
  }
}

function isKept(was: Part, is: Part, room: Room): boolean {
  if (was.text !== is.text) return room !== 'none' && gainsLines(was, is);
  if (
    (was.decorators || is.decorators) &&
    !holds(switchedOn(was.decorators, is.decorators), is.decorators ?? [], 'anywhere', isDisarmingDecorator)
  )
    return false;
  return !was.inside || holds(was.inside, is.inside ?? [], room);
}

/** A mark that kept a test from counting may go, whichever others stay. */
const switchedOn = (old: Part[] = [], now: Part[] = []): Part[] =>
  itemsOf(old)
    .filter((item) => !isDisarmingDecorator(item) || itemsOf(now).some((other) => growsFrom(item, other)))
    .flat();

const isBody = ({ text }: Part, last: Part | undefined): boolean =>
  text === INDENTED || (text === '{' && last?.text === '(');

function roomIn(parts: Part[], index: number, last: Part | undefined): Room {
  if (!last) return isRow(parts, index) ? 'at the end' : 'anywhere';
  return parts[index]?.text === '(' && last.kind === 'word' && !LISTS_ITS_ARGUMENTS.test(last.text)
    ? 'at the end'
    : 'anywhere';
}

/** Bare values beside another group of their kind. */
const isRow = (parts: Part[], index: number): boolean =>
  parts[index]?.inside?.every(({ text, inside }) => text !== ':' && !inside) === true &&
  [index - 1, index + 1].some((beside) => parts[beside]?.opens && parts[beside].text === parts[index]?.text);

/** A table may be written as one string. */
function gainsLines(was: Part, is: Part): boolean {
  if (was.kind !== 'string' || is.kind !== 'string' || !was.text.includes('\n')) return false;
  const linesOf = ({ text }: Part): string[] => text.split('\n').map((line) => line.trim().replace(/\s+/g, ' '));
  const old = linesOf(was);
  return linesOf(is).reduce((found, line) => (line === old[found] ? found + 1 : found), 0) === old.length;
}
