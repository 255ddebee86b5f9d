import { itemsOf, type Part } from './part.ts';
import { RUST, type Syntax } from './syntax.ts';

const BEFORE_WHOLE_EXPRESSION = /^([=,:]|=>|assert|return|in|if|async|await)$/;
const AFTER_WHOLE_EXPRESSION = /^([,:]|=>)$/;

/** Takes away the brackets that formatters add and remove: around a whole expression, a closure's body or a match arm's. */
export const withoutOptionalBrackets = (parts: Part[], syntax: Syntax): Part[] =>
  parts.flatMap((part, index) => {
    const { inside, opens, indent } = part;
    if (!inside || !isOptional(part, parts[index - 1], parts[index + 1], syntax)) return part;
    if (itemsOf(inside).length !== 1) return part;
    return inside.map((inner, at) => (at ? { ...inner, indent: undefined } : { ...inner, opens, indent }));
  });

function isOptional(group: Part, last: Part | undefined, next: Part | undefined, syntax: Syntax): boolean {
  if (group.text === '{') return syntax === RUST && (last?.text === '=>' || last?.text === '|');
  return (
    group.text === '(' &&
    (group.opens !== undefined || BEFORE_WHOLE_EXPRESSION.test(last?.text ?? '')) &&
    (!next || next.opens !== undefined || AFTER_WHOLE_EXPRESSION.test(next.text))
  );
}
