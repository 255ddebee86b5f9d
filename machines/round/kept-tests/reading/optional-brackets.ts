import { itemsOf, type Part, spell } from './part.ts';
import { RUST, type Syntax } from './syntax.ts';
import type { Token } from './tokens.ts';

/** After anything else, parentheses are those of a call. */
const BEFORE_EXPRESSION = /^([-+*/%&|^<=,:?]|=>|assert|return|yield|await|throw|in|is|not|and|or|elif|else|with)$/;

/** The bracket that a formatter would write, where it may choose. */
export function usualBracket(tokens: Token[], index: number, syntax: Syntax): string {
  const [lead, last, group] = [tokens[index - 2], tokens[index - 1], tokens[index]];
  if (syntax !== RUST || group?.text !== '(') return group?.text ?? '';
  if (lead?.text === 'vec' && last?.text === '!') return '[';
  return last?.text === '=>' && lead?.inside && /^$|\$/.test(spell(lead.inside)) ? '{' : '(';
}

/** Gives a part without the brackets that formatters add and remove, or with those of an arrow function's parameter. */
export function withUsualBrackets(
  part: Part,
  token: Token,
  last: Part | undefined,
  next: string,
  syntax: Syntax,
): Part[] {
  const { inside, opens, indent } = part;
  if (next === '=>' && syntax !== RUST)
    return inside ? [part] : [{ kind: 'sign', text: '(', opens, indent, inside: [{ ...part, opens: 'statement' }] }];
  if (!inside?.length) return [part];
  const has = (sign: string): boolean => token.inside?.some(({ text }) => text === sign) === true;
  const isExpression =
    opens !== undefined ||
    BEFORE_EXPRESSION.test(last?.text ?? '') ||
    (syntax.layout === 'indented' && /^(if|while|for|except|del)$/.test(last?.text ?? ''));
  const isArm = syntax === RUST && (last?.text === '=>' || last?.text === '|');
  const isOptional =
    part.text === '('
      ? syntax.comment !== undefined && isExpression && !has(',') && !has(';')
      : part.text === '{' &&
        isArm &&
        (!has(';') || (itemsOf(inside).length === 1 && /^(return|break|continue)$/.test(inside[0]?.text ?? '')));
  if (!isOptional) return [part];
  return inside.map((inner, at) => ({ ...inner, opens: at ? undefined : opens, indent: at ? undefined : indent }));
}
