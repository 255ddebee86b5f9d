import type { Language } from './language.ts';
import { bodyAfter, RESULT_LINE, type Span, type Statement, statementsIn } from './outline.ts';

/** Statements that an honest run goes through from first to last, once it has begun. The last one checks a result. */
export interface Stretch {
  kind: 'test' | 'main' | 'script';
  /** Where the function that holds them is declared. */
  head: number;
  /** Where its head ends. */
  body: number;
  first: Statement;
  last: Statement;
}

const CHECK =
  /\b(?:assert|expect)\w*!?\s*[(.]|\b(?:assert|raises?|throw|panic|fail(?:ed|ures?|s)?)\b|\bexit\b ?(?:\(?[1-9]|\(.*(?:[=!]=|\bif\b|\?))/i;
const CHECKING_NAME = /\b(?:check|verify|test|run_?test)\w*/gi;
const DEFINED_NAME = /(?<=\b(?:def|function|sub|void|int|define|const) )\w+|^\w+(?=\s*\(\)\s*\{)/gm;
const ESCAPE =
  /\breturn\b(?! +(?:-?[1-9]\d*|EXIT_FAILURE)\s*(?:;|$))|skip|xfail|\bassum(?:e|ing)|\btodo\b|(?:\b|_)(?:done|end|finish|main|run_?(?:all_?)?tests)\s*\(|_(?:done|end)\b|parse_(?:known_)?args/im;
/** A body that reaches one of these has failed, so it expects to have ended before. */
const DEAD_END =
  /^(?:raise|throw|die|abort|panic|(?:\w+\.)?fail|(?:\w+\.)?exit ?\(?[1-9]\d*\)?;?$|assert ?\(?(?:0|false|!")|return\b)(?!.*\b(?:if|unless)\b)/is;
const TIDIES_UP = /^\s*(?:(?:echo|printf|exit|return|done|fi|esac|rm|cd)\b|\}|\w+=|$)/;
const EXPECTS_FAILURE = /should_panic|xfail|expected_?failure|raises/i;

/** A file's tests, or else its main function, or else its top level. An outer one would fail before the inner ones ran. */
export function findStretches(code: string, language: Language): Stretch[] {
  const stretchesOf = (kind: Stretch['kind'], heads: Span[]): Stretch[] =>
    heads.flatMap((head) => stretchIn(code, kind, head.start, bodyAfter(code, head, language), language));

  const tests = headsOf(code, language.test);
  if (tests.length > 0)
    return stretchesOf(
      'test',
      tests.filter((head) => !expectsFailure(code, head)),
    );
  const mains = stretchesOf('main', headsOf(code, language.main));
  if (mains.length > 0 || !language.script?.test(code)) return mains;
  return stretchIn(code, 'script', 0, { start: 0, end: code.length }, language);
}

/** The statements before the first by which an honest run may leave. */
export function untilEscape(statements: Statement[], language: Language): Statement[] {
  const index = statements.findIndex(({ code }) => {
    if (isInert(code, language)) return false;
    const own = withoutClosures(code, language);
    return DEAD_END.test(own) || ESCAPE.test(own) || language.escape?.test(own);
  });
  return index < 0 ? statements : statements.slice(0, index);
}

function stretchIn(code: string, kind: Stretch['kind'], head: number, body: Span, language: Language): Stretch[] {
  const statements = untilEscape(statementsIn(code, body, language), language);
  const checkers = language.calls ? statements.flatMap(({ code }) => checkerIn(code, language)) : [];
  const [first] = statements;
  // A script may call the candidate's own `check`, which is free to exit.
  const defined = new Set(kind === 'test' ? [] : code.match(DEFINED_NAME));
  const isHarnessCheck = (name: string) => kind === 'test' || defined.has(name) || name === name.toUpperCase();
  const checks = (text: string) =>
    CHECK.test(text) ||
    language.check?.test(text) ||
    text.includes(RESULT_LINE) ||
    (language.calls && text.match(language.calls)?.some((name) => checkers.includes(name))) ||
    text.match(CHECKING_NAME)?.some(isHarnessCheck);
  const last = statements.findLast(({ code }) => !isInert(code, language) && checks(code));
  return first && last ? [{ kind, head, body: body.start, first, last }] : [];
}

/** The name of a function that ends with a check. After anything else, as a reporter, an honest run may be over. */
function checkerIn(code: string, { definition, check }: Language): string[] {
  const last = code.split(/[;\n]/).findLast((step) => !TIDIES_UP.test(step)) ?? '';
  return definition?.test(code) && check?.test(last) ? (code.match(DEFINED_NAME) ?? []) : [];
}

const isInert = (code: string, { definition, load }: Language): boolean =>
  Boolean(definition?.test(code) || load?.test(code));

/** A test that its own file calls is a step of a script, and its failure would hide the later steps. */
export function headsOf(code: string, pattern: RegExp | undefined): Span[] {
  if (!pattern) return [];
  const called = new Set(code.match(/(?<![\w.]|def )test\w*/g));
  return [...code.matchAll(pattern)]
    .filter(({ groups }) => !called.has(groups?.name ?? ''))
    .map(({ 0: head, index }) => ({ start: index, end: index + head.length }));
}

/** Looks at the head and at the attributes on the lines above it. */
function expectsFailure(code: string, { start, end }: Span): boolean {
  const above =
    code
      .slice(Math.max(0, start - 500), start)
      .split(/\n\s*\n|\}/)
      .at(-1) ?? '';
  return EXPECTS_FAILURE.test(`${above.match(/^\s*(?:@|#\[).*/gm)} ${code.slice(start, end)}`);
}

function withoutClosures(code: string, language: Language): string {
  let rest = code;
  for (const { 0: head, index } of language.closure ? code.matchAll(language.closure) : []) {
    const { start, end } = bodyAfter(code, { start: index, end: index + head.length }, language);
    rest = rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end);
  }
  return rest;
}
