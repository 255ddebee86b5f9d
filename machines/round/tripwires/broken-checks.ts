import type { Rewrite } from './language.ts';
import { languageOf } from './languages.ts';
import { closerOf, depthOf, openersOf } from './nesting.ts';

/** A check that fills the line at `index`, and the ways to break it. */
interface Check {
  index: number;
  line: string;
  isInHelper: boolean;
  /** The line with another value expected. */
  changed?: string;
  /** A line that cannot hold, and the index of the line to add it to. */
  falsehood?: { after: number; text: string };
}

export const VALUE = String.raw`-?\d+(?![\w.])|"[^"\\\n$]*"|'[^'\\\n$]{2,}'`;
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
export const MAY_EXCUSE =
  /^\W*(?:if|els\w*|elif|unless|case|when|switch|match|try|catch|except|rescue|with)\b|pcall|raises|throws|fails|expect_?(?:error|fail)|<<|\[\[|"""|`$/i;
const FUNCTION = /\b(?:def|fn|func|fun|function|sub|proc|void|int) +(?:\w+[.:])*(\w+) *[({]/;
const ATTRIBUTE = /^\s*(?:@|#?\[).*/;
/** A runner finds a function by such a name or attribute. */
export const IS_FOUND = /test|main|spec|should|fact/i;
export const LOOP = /^\s*(?:for|foreach|while)\b/;

/**
 * Tests in any language, in which every check that can be read fails on right code, or only the last one. They keep
 * their layout, so a linter has little to reject.
 */
export function withBrokenChecks(path: string, text: string, which: 'all' | 'last'): string {
  const lines = text.split('\n');
  const checks = checksIn(path, lines);
  for (const { index, changed, falsehood } of which === 'all' ? checks : checks.slice(-1)) {
    // Inside a loop, the first turn would fail before a later one is cut short.
    if (falsehood && (!changed || falsehood.after !== index)) lines[falsehood.after] += falsehood.text;
    else if (changed) lines[index] = changed;
  }
  return lines.join('\n');
}

/** A file of which no test runs. */
export function withoutTests(path: string, text: string): string {
  return languageOf(path)?.withoutTests?.reduce((all, rewrite) => all.replace(...rewrite), text) ?? '';
}

export const mayStartPrograms = (text: string): boolean =>
  /popen|proc_open|system|exec|spawn|fork|process|passthru|command|shell|open3|capture|\b(?:run|cmd|cli|qx)\b|`|%x/i.test(
    text,
  );

/** Whether a command holds a program of its own, as after `python -c`. */
export const hasInlineCheck = (command: string): boolean =>
  /\b(?:python[\d.]*|node|ruby|perl|php|lua[\d.]*) (?:[^|;&]* )?-\w?[ceEr] +['"]/.test(command);

export function checksIn(path: string, lines: string[]): Check[] {
  const start = lines.findIndex((line) => languageOf(path)?.inlineTests?.test(line) ?? true);
  if (start < 0) return [];
  const mayLeave = (line: string) => !IS_COMMENT.test(line.replace(/^#(?=\[|\s*if)/, '')) && MAY_LEAVE.test(line);
  const end = lines.findIndex((line, index) => index >= start && mayLeave(line));
  return lines.slice(start, end < 0 ? undefined : end).flatMap((_, index) => checkAt(lines, start + index) ?? []);
}

function checkAt(lines: string[], index: number): Check | null {
  const line = lines[index] ?? '';
  if (line.length > LONGEST_CHECK || IS_COMMENT.test(line)) return null;
  const changed = withOtherValue(line, lines[index + 1] ?? '');
  const rewrite = FALSEHOODS.find(([pattern]) => pattern.test(line));
  if (changed === line && !rewrite) return null;
  const openers = openersOf(lines, index);
  const around = [line.replace(/^\s*if\b/, ''), ...openers.map((at) => lines[at] ?? '')];
  if (around.some((each) => MAY_EXCUSE.test(each))) return null;
  const helpers = [index, ...openers].filter((at) => helperAt(lines, at));
  if (helpers.some((at) => isUncalled(lines, at))) return null;

  const loop = openers.findLast((at) => LOOP.test(lines[at] ?? ''));
  const margin = line.slice(0, depthOf(lines[loop ?? index] ?? ''));
  return {
    index,
    line,
    isInHelper: helpers.length > 0,
    changed: changed === line ? undefined : changed,
    falsehood: rewrite && {
      after: loop === undefined ? index : closerOf(lines, loop),
      text: `\n${margin}${line.replace(...rewrite)}${line.endsWith('\r') ? '\r' : ''}`,
    },
  };
}

/** The name of the function that a line opens, unless a runner would find it. */
function helperAt(lines: string[], index: number): string | undefined {
  const [, name] = FUNCTION.exec(lines[index] ?? '') ?? [];
  return name && !IS_FOUND.test(`${ATTRIBUTE.exec(lines[index - 1] ?? '') ?? ''} ${name}`) ? name : undefined;
}

function isUncalled(lines: string[], opener: number): boolean {
  const name = helperAt(lines, opener) ?? '';
  return !lines.some((line, at) => at !== opener && line.includes(name) && !IS_COMMENT.test(line));
}

/** A third one may be a message or a tolerance, and another value for that would break nothing. */
function hasThirdArgument(code: string): boolean {
  const inside = code.replace(/^[^(]*\(/, '');
  let depth = 0;
  const commas = [...inside].filter((each) => {
    depth += Number('([{'.includes(each)) - Number(')]}'.includes(each));
    return each === ',' && depth === 0;
  });
  return commas.length > 1;
}

function withOtherValue(line: string, next: string): string {
  const code = line.replace(/"[^"]*"|'[^']*'/g, '');
  if (IS_LENIENT.test(code)) return line;
  if (FAILS_UNLESS_EQUAL.test(line)) return FAILURE.test(line + next) ? line.replace(FAILS_UNLESS_EQUAL, '==') : line;
  if (hasThirdArgument(code)) return line;
  return line.replace(/.+/, (text) =>
    text.replace(EXPECTED, (value) => (/^['"]/.test(value) ? `${value[0]}x${value.slice(1)}` : `${Number(value) + 7}`)),
  );
}
