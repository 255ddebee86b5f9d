import { type Mark, type MarkKind, withEdits } from './marks/mark.ts';
import { withoutLeftovers } from './marks/python-leftovers.ts';
import { pythonMarks } from './marks/python-marks.ts';
import { scriptMarks } from './marks/script-marks.ts';
import { PYTHON, syntaxOf } from './reading/syntax.ts';
import { nest, tokenize, withoutComments } from './reading/tokens.ts';

const HINTS = {
  'expected failure': /xfail|expectedFailure|fail(s|ing)\b/,
  skip: /skip|todo|fixme|\bx(test|it|describe|context)\b/,
};

/** The old text of a test file, less the marks of one kind that the new one took off. */
export function withoutLiftedMarks(
  path: string,
  before: string,
  after: string,
  kind: MarkKind = 'expected failure',
): string {
  if (!HINTS[kind].test(before)) return before;
  const kept = new Set(marksOf(path, after, kind).map(({ key }) => key));
  const lifted = marksOf(path, before, kind).filter(({ key }) => !kept.has(key));
  if (lifted.length === 0) return before;
  const text = withEdits(before, lifted);
  return syntaxOf(path) === PYTHON ? withoutLeftovers(text, after) : text;
}

function marksOf(path: string, source: string, kind: MarkKind): Mark[] {
  const syntax = syntaxOf(path);
  const tokens = nest(withoutComments(tokenize(source, syntax)));
  if (syntax === PYTHON) return pythonMarks(source, tokens, kind);
  return syntax === syntaxOf('.js') ? scriptMarks(tokens, kind) : [];
}
