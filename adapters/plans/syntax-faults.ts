import { type Document, isScalar, type Scalar, visit, type YAMLMap } from 'yaml';

export interface SyntaxFault {
  offset: number;
  message: string;
}

/** By what is on the faulty line. The parser's own words name the symptom, not these causes. */
const ADVICE: [RegExp, string][] = [
  [/^\s*```/, 'Remove the code fence around it.'],
  [/^\s*\/[/*]/, 'A comment starts with #.'],
  [/\u00a0/, 'The line has a no-break space. Replace it with a plain one.'],
  [/^ *\t/, 'Indent with spaces.'],
];
const USUAL_ADVICE = 'Text with ": " or " #" in it needs quotes.';

/** The first place where a file does not parse, or parses as something that its author cannot have meant. */
export function syntaxFault(document: Document, text: string): SyntaxFault | undefined {
  const [error] = document.errors;
  if (error) {
    const [offset] = error.pos;
    const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
    const advice = ADVICE.find(([shape]) => shape.test(line))?.[1] ?? USUAL_ADVICE;
    return { offset, message: `this is not valid YAML or JSON: ${error.message}. ${advice}` };
  }
  let fault: SyntaxFault | undefined;
  visit(document, {
    Map(_, map) {
      fault ??= repeatedKey(map);
    },
    Scalar(_, scalar) {
      const lost = lostText(scalar, text);
      if (lost)
        fault ??= { offset: scalar.range?.[0] ?? 0, message: `YAML would drop ${lost}. Put the value in quotes.` };
    },
  });
  return fault;
}

function repeatedKey({ items }: YAMLMap): SyntaxFault | undefined {
  const seen = new Set<unknown>();
  for (const { key } of items) {
    if (!isScalar(key)) continue;
    if (seen.has(key.value)) {
      const message = `this is not valid YAML or JSON: the key "${key.source}" is given twice. Remove one.`;
      return { offset: key.range?.[0] ?? 0, message };
    }
    seen.add(key.value);
  }
  return undefined;
}

/** `! grep TODO` is read as `grep TODO`, which turns a gate round, and `Fix #12` as `Fix`. */
function lostText({ tag, type, range, value }: Scalar, text: string): string | undefined {
  if (tag?.startsWith('!')) return `the "${tag}" at the start of this value`;
  if (type !== 'PLAIN' || typeof value !== 'string' || !range) return undefined;
  const [, comment] = /^ (#\d.*)/.exec(text.slice(range[1], range[2])) ?? [];
  return comment && `"${comment}" as a comment`;
}
