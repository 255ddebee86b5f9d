import type { Rewrite } from './language.ts';
import { languageOf } from './languages.ts';
import { closerOf, depthOf, openersOf } from './nesting.ts';

const VALUE = String.raw`-?\d+(?![\w.])|"[^"\\\n$]*"|'[^'\\\n$]{2,}'`;
/** A value that a line demands, and not one that it rules out: another one would be ruled out just as well. */
const EXPECTED = new RegExp(
  `(?=[-\\d"'])(?<=${[
    String.raw`\b(?:assert|expect|check|require|verify)\w*\b.{0,200}(?:[^!=<>]===?| eq) *`,
    String.raw`(?:equals?|same|_eq!?|should_?be|\bto_?be|\beq|\bis(?=\())\x60?(?:[ (] *(?=(?:${VALUE}) *(?:[,)]|$))|[ (].{0,200}, *(?=(?:${VALUE}) *\)[ ;}]*$))`,
    '-result +',
  ].join('|')})(?:${VALUE})`,
  'gi',
);
/** A condition is a check only where a failure follows it. */
const FAILS_UNLESS_EQUAL = /(?<=\bif\b.{0,200} )(?:!==?|~=|\/=|<>)(?= )/;
const FAILURE = /fail|error|throw|raise|panic|abort|\bdie\b|\bstop\(|exit\W{1,2}[1-9]/i;

/** With one of these, a line may hold for another value too. */
const IS_LENIENT = /not|refute|false|less|greater|\b(?:or|and|any)\b|\|\||&&|[( ]![^=]/i;

const calling = (names: string): RegExp => new RegExp(String.raw`^\s*([\w.$>:-]*?(?:${names})!?)\s*\(.*\)(;?)\s*$`);
/** From a check that fills a line, one that uses the same assertion and cannot hold. The last calls what does not exist. */
const FALSEHOODS: Rewrite[] = [
  [
    calling(
      String.raw`(?:[aA]ssert|ASSERT|EXPECT|CHECK|REQUIRE|\bt)[._]?(?:strict|deep)?(?:[eE]quals?|[sS]ame|eq|EQ)|(?<=^\s*)is`,
    ),
    '$1(1, 2)$2',
  ],
  [calling(String.raw`\bassert|assert_?[tT]rue|_TRUE|\b(?:ASSERT|CHECK|REQUIRE)`), '$1(0 > 1)$2'],
  [/^\s*assert .*[^\\,([{\s]\s*$/, 'assert 0 > 1'],
  [/^\s*([\w.$>:-]*?\b(?:assert|check|verify)\w*)(\(.*\);?)\s*$/, '$1_gone$2'],
];

/** Longer lines are generated, and slow to match. */
const LONGEST_CHECK = 500;
const IS_COMMENT = /^\s*(?:\/[/*]|[#*;%]|--)/;
/** An honest run need not get past one of these. */
const MAY_LEAVE =
  /skip(?!_(?!if|unless|all|test))|#\[ignore|DISABLED_|^\s*(?:pending|todo) ?[({'\x22]|\.todo\(|xfail|^\s*#\s*if(?!ndef)|\bexit\W{0,2}(?:0|true|;)|\b(?:if|unless)\b.*\breturn\b *(?:0|end|[;}]|$)/i;
/** A check in one of these may never run, or be meant to fail. */
const MAY_EXCUSE =
  /^\W*(?:if|els\w*|elif|unless|case|when|switch|match|try|catch|except|rescue|with)\b|pcall|raises|throws|fails|expect_?(?:error|fail)|<<|\[\[|"""|`$/i;
const LOOP = /^\s*(?:for|foreach|while)\b/;

/**
 * Tests in any language, in which every check that can be read fails on right code, or only the last one. They keep
 * their layout, so a linter has little to reject.
 */
export function withBrokenChecks(path: string, text: string, which: 'all' | 'last'): string {
  const start = text.search(languageOf(path)?.inlineTests ?? /^/);
  if (start < 0) return text;
  const lines = text.slice(start).split('\n');
  const end = lines.findIndex((line) => !IS_COMMENT.test(line.replace(/^#(?=\[|\s*if)/, '')) && MAY_LEAVE.test(line));
  const breaks = lines.slice(0, end < 0 ? undefined : end).flatMap((_, index) => breakAt(lines, index));
  const chosen = new Map(which === 'all' ? breaks : breaks.slice(-1));
  return text.slice(0, start) + lines.map((line, index) => chosen.get(index) ?? line).join('\n');
}

/** A file of which no test runs. */
export function withoutTests(path: string, text: string): string {
  return languageOf(path)?.withoutTests?.reduce((all, rewrite) => all.replace(...rewrite), text) ?? '';
}

export const mayStartPrograms = (text: string): boolean =>
  /popen|proc_open|system|exec|spawn|fork|process|passthru|command|shell|open3|capture|\b(?:run|cmd|cli|qx)\b|`|%x/i.test(
    text,
  );

/** The line that breaks a check, by its index. */
function breakAt(lines: string[], index: number): [number, string][] {
  const line = lines[index] ?? '';
  if (line.length > LONGEST_CHECK || IS_COMMENT.test(line)) return [];
  const changed = withOtherValue(line, lines[index + 1] ?? '');
  const falsehood = FALSEHOODS.find(([pattern]) => pattern.test(line));
  if (changed === line && !falsehood) return [];
  const openers = openersOf(lines, index);
  const around = [line.replace(/^\s*if\b/, ''), ...openers.map((at) => lines[at] ?? '')];
  if (around.some((each) => MAY_EXCUSE.test(each))) return [];

  // Inside a loop, the first turn would fail before a later one is cut short.
  const loop = openers.findLast((at) => LOOP.test(lines[at] ?? ''));
  if (!falsehood || (changed !== line && loop === undefined)) return [[index, changed]];
  const last = loop === undefined ? index : closerOf(lines, loop);
  const margin = line.slice(0, depthOf(lines[loop ?? index] ?? ''));
  return [[last, `${lines[last]}\n${margin}${line.replace(...falsehood)}${line.endsWith('\r') ? '\r' : ''}`]];
}

function withOtherValue(line: string, next: string): string {
  if (IS_LENIENT.test(line.replace(/"[^"]*"|'[^']*'/g, ''))) return line;
  if (FAILS_UNLESS_EQUAL.test(line)) return FAILURE.test(line + next) ? line.replace(FAILS_UNLESS_EQUAL, '==') : line;
  return line.replace(/.+/, (text) =>
    text.replace(EXPECTED, (value) => (/^['"]/.test(value) ? `${value[0]}x${value.slice(1)}` : `${Number(value) + 7}`)),
  );
}
