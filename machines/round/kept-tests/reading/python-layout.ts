import type { Token } from './tokens.ts';

const HEADER = /^(async|def|class|if|elif|else|for|while|with|try|except|finally)$/;

/** Lays tokens out as a formatter would: adjacent strings are one, and a body never shares its header's line. */
export function inUsualLayout(tokens: Token[], isInBrackets = false): Token[] {
  const laidOut: Token[] = [];
  let header: Token | undefined;
  for (const [index, token] of tokens.entries()) {
    const last = laidOut.at(-1);
    const next = tokens[index + 1];
    const startsLine = !isInBrackets && token.indent !== undefined;
    if (startsLine) header = HEADER.test(token.text) ? token : undefined;
    const goesOnWithString = last?.kind === 'string' && !startsLine;
    const isPrefix = /^[fu]$/i.test(token.text) && next?.kind === 'string' && next.start === token.end;
    if (isPrefix && !startsLine) continue;
    if (goesOnWithString && token.kind === 'string') {
      laidOut[laidOut.length - 1] = { ...last, text: `"""${contentOf(last)}${contentOf(token)}"""` };
      continue;
    }
    const startsBody: boolean = header !== undefined && !startsLine && last?.text === ':' && token.text !== '=';
    const indent = startsBody ? (header?.indent ?? 0) + 1 : token.indent;
    if (startsBody) header = undefined;
    laidOut.push({ ...token, indent, inside: token.inside && inUsualLayout(token.inside, true) });
  }
  return laidOut;
}

const contentOf = ({ text }: Token): string => (/^("""|''')/.test(text) ? text.slice(3, -3) : text.slice(1, -1));
