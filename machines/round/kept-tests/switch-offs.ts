import { itemsOf, type Part, sketch, spell } from './reading/part.ts';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const DECORATOR = anyOf(
  /^(@|# \[|\[) (\w+ (\.|::) )*(skip\w*|xfail|expectedFailure|ignore|should_panic|cfg|[Dd]isabled\w*|Enabled\w+|Ignore|Explicit|Skip)\b/,
  /^# \[ cfg_attr .* (ignore|should_panic)\b/,
);

/** Matches a statement or an option, spelled out. */
const STATEMENT = anyOf(
  /^(return( None| undefined| Ok \( \( {2}\) \))?|continue|break|if (false|False)|if 0)$/,
  /^(t|b|tb|ctx|context|this|self|pytest|Assert|\$this|\w+ \. T \( {2}\)) (\.|->) ([Ss]kip\w*|todo|xfail|importorskip|Ignore|markTest\w+) \(/,
  /^(test|it) \. (skip|fixme|fail) \( (true| {1,2}\))/,
  /^(skip|pending|SKIP|GTEST_SKIP|(Assum\w+ \. )?assume(True|False|That))( \(| "|$)/,
  /^((process|sys|os|System|std :: process) (\.|::) )?_?[Ee]xit( \( 0? \)| 0|$)/,
  /^(raise|throw|return) .*\b(SkipTest|XCTSkip|SkipZigTest)\b/,
  /^(skip|todo|only|fails|Skip) (: (true|")|= ")/,
  /^(enabled|__test__) = [Ff]alse|^expected = .* class$|^pytestmark = .*\b(skip|skipif|xfail)\b|^marks = .*\b(skip|xfail)/,
  /^@ (tag :|moduletag :)? ?(skip|ignore)\b/,
  /^# (if 0|! \[ cfg )|^\/\/(go:build| \+build| *@ts-)/,
);

const BRANCH = /^(if|unless|else|elif|try|with)$/;
const FOCUS = /^((test|it|describe|suite|context)( \. \w+)* \. only\b|(fit|fdescribe|fcontext|FIt|FDescribe) [("])/;

/** Whether a decorator that is added to a test keeps it from running or from failing. */
export const isDisarmingDecorator = (decorator: Part[]): boolean => DECORATOR.test(spell(decorator));

/** Whether an item that is added among old ones keeps them from running or from failing. */
export const isDisarming = (item: Part[]): boolean =>
  /^return (0|EXIT_SUCCESS)$/.test(sketch(item)) || skipsTheRest(item) || takesFocus(item);

function skipsTheRest(item: Part[]): boolean {
  if (STATEMENT.test(spell(item))) return true;
  const isBranch = BRANCH.test(item[0]?.text ?? '');
  const isOptions = item.length === 1 && item[0]?.text === '{';
  // A branch for a new kind of row checks it, and then goes on to the next.
  if (isBranch ? checksSomething(item) : !isOptions) return false;
  const body = item.slice(item.findIndex(({ text }) => text === '(' || text === ':') + 1);
  if (isBranch && STATEMENT.test(spell(body))) return true;
  return item.some(({ inside = [] }) => itemsOf(inside).some(skipsTheRest));
}

const checksSomething = (item: Part[]): boolean =>
  item.some(
    ({ text, kind, inside }) =>
      (kind === 'word' && /^(assert\w*|expect|require|raises|(Error|Fatal)f?)$/.test(text)) ||
      (inside && checksSomething(inside)),
  );

const takesFocus = (item: Part[]): boolean =>
  FOCUS.test(sketch(item)) || item.some(({ inside }) => inside && itemsOf(inside).some(takesFocus));

/** In Python, a second definition silently replaces the first. Overloads and setters are decorated. */
export const definedName = (item: Part[]): string | undefined =>
  /\b(overload|setter|deleter|register)\b/.test(spell(item[0]?.decorators ?? []))
    ? undefined
    : /^(?:async )?(?:def|class) (\w+) /.exec(sketch(item))?.[1];
