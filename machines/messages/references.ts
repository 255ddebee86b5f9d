const ISSUE = String.raw`(?:[\w.-]{1,100}/[\w.-]{1,100})?#\d+|\bGH-\d+|https?://\S{1,300}?/(?:issues|pull|merge_requests)/\d+`;
const CLOSES = String.raw`\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? {0,3}(?:issues? )?`;

/** An issue as a forge reads it (the second group), after the keyword that closes it, if any (the first). */
export const REFERENCE = new RegExp(`(${CLOSES})?(${ISSUE})`, 'gi');

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;

/** The lines of a Markdown text, each with its part in a fenced block of code. A fence that is left open is closed. */
export function linesOf(markdown: string): { text: string; part: 'prose' | 'fence' | 'code' }[] {
  const lines: ReturnType<typeof linesOf> = [];
  let open: { marks: string; indent: number } | undefined;
  for (const text of markdown.split(/\r\n?|\n/)) {
    const [whole = '', marks] = FENCE.exec(text) ?? [];
    const indent = whole.length - (marks?.length ?? 0);
    if (!open) {
      // At the margin, no list or quote can end the block early.
      lines.push(marks ? { text: text.trimStart(), part: 'fence' } : { text, part: 'prose' });
      open = marks ? { marks, indent } : undefined;
    } else if (marks?.startsWith(open.marks) && text.trim() === marks && indent < open.indent + 4) {
      lines.push({ text: marks, part: 'fence' });
      open = undefined;
    } else lines.push({ text: text.slice(Math.min(open.indent, text.search(/[^ ]|$/))), part: 'code' });
  }
  return open ? [...lines, { text: open.marks, part: 'fence' }] : lines;
}

/** The issues that a text names outside code. */
export const referencesIn = (markdown: string): { issue: string; closes: boolean }[] =>
  linesOf(markdown)
    .flatMap(({ text, part }) => (part === 'prose' ? [...text.replace(/`[^`]*`/g, '`').matchAll(REFERENCE)] : []))
    .map(([, keyword, issue = '']) => ({ issue, closes: keyword !== undefined }));
