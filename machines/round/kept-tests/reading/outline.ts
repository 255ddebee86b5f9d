import { attachDecorators } from './decorators.ts';
import { usualBracket, withUsualBrackets } from './optional-brackets.ts';
import { INDENTED, itemsOf, type Part, sketch } from './part.ts';
import { inUsualLayout } from './python-layout.ts';
import { PYTHON, RUST, type Syntax } from './syntax.ts';
import { DEEPEST, nest, type Token, tokenize, withoutComments } from './tokens.ts';

const AWAITS_MORE = /^([-+/%&|^<=.,:~]|=>|->|::|in|as|else)$/;
const GOES_ON = /^([-+*/%&|^<>=.?:{]|=>|->|::|as|in|instanceof|where|throws|extends|implements)$/;
const GOES_ON_AFTER_BLOCK = /^([.?:=&|>]|=>|as|of|in|from|else|catch|finally)$/;

/** The code of a file as nested items, without its comments, imports and formatting. */
export function outline(source: string, syntax: Syntax): Part[] {
  const tokens = nest(withoutComments(tokenize(source, syntax)));
  return partsOf(syntax === PYTHON ? inUsualLayout(tokens) : tokens, syntax, '');
}

function partsOf(tokens: Token[], syntax: Syntax, bracket: string): Part[] {
  const parts: Part[] = [];
  let opens: Part['opens'] = 'statement';
  for (const [index, token] of tokens.entries()) {
    const { kind, text, indent, inside } = token;
    const next = tokens[index + 1]?.text ?? '';
    if (text === ',' && (next === '>' || (next === '{' && syntax === RUST))) continue;
    if (text === ',' && bracket) opens = 'comma';
    else if (text === ';' && bracket !== '[') opens = 'statement';
    else {
      if (!opens && opensStatement(tokens, index, syntax, bracket)) opens = 'statement';
      const isKey = opens !== undefined && next === ':' && syntax !== PYTHON;
      const plain = inside ? usualBracket(tokens, index, syntax) : plainText(token, isKey);
      const part = { kind, text: plain, indent, opens, inside: inside && partsOf(inside, syntax, plain) };
      for (const usual of withUsualBrackets(part, token, parts.at(-1), next, syntax)) parts.push(usual);
      opens = undefined;
    }
  }
  const code = itemsOf(attachDecorators(parts, syntax))
    .filter((item) => !syntax.imports?.test(sketch(item)) && !(syntax === PYTHON && !bracket && isDocstring(item)))
    .flat();
  return syntax.layout === 'indented' && !bracket ? nestByIndent(code) : code;
}

function opensStatement(tokens: Token[], index: number, syntax: Syntax, bracket: string): boolean {
  const { text, indent } = tokens[index] as Token;
  const last = tokens[index - 1]?.text ?? '';
  if (syntax.layout !== 'free') return indent !== undefined && !(bracket && syntax === PYTHON);
  // After a block of Rust, `&` starts a match arm.
  if (last === '{') return !GOES_ON_AFTER_BLOCK.test(text) || (syntax === RUST && text === '&');
  const isCondition = last === '(' && /^(if|while|for)$/.test(tokens[index - 2]?.text ?? '');
  return indent !== undefined && !isCondition && !AWAITS_MORE.test(last) && !GOES_ON.test(text);
}

/** A string without its style of quotes and line ends. A quoted key is the bare one. */
function plainText({ kind, text }: Token, isKey: boolean): string {
  const lines = text.includes('\r') ? text.replaceAll('\r\n', '\n') : text;
  const quoted = kind === 'string' && /^("""|'''|["'`])([\s\S]*)\1$/.exec(lines)?.[2];
  if (typeof quoted !== 'string') return lines;
  if (isKey && /^[a-z_]\w*$/i.test(quoted)) return quoted;
  const unescaped = quoted.replace(/\\(["'`])|\\\\/g, (escaped, quote?: string) => quote ?? escaped);
  // Formatters also change the quotes of interpolated code.
  return `"${unescaped.replace(/\{.*/s, (code) => code.replaceAll("'", '"'))}"`;
}

const isDocstring = ([first, ...rest]: Part[]): boolean =>
  first?.kind === 'string' && rest.length === 0 && !first.text.includes('>>>');

function nestByIndent(parts: Part[]): Part[] {
  const top = { indent: parts[0]?.indent ?? 0, parts: [] as Part[] };
  const blocks = [top];
  const innermost = () => blocks.at(-1) ?? top;
  for (const part of parts) {
    const { indent = innermost().indent } = part;
    while (blocks.length > 1 && indent < innermost().indent) blocks.pop();
    if (indent > innermost().indent && blocks.length < DEEPEST) {
      const inside: Part[] = [];
      innermost().parts.push({ kind: 'sign', text: INDENTED, inside });
      blocks.push({ indent, parts: inside });
    }
    innermost().parts.push(part);
  }
  return top.parts;
}
