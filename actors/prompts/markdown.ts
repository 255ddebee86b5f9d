/** A code block that its own text cannot close. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

/** Empty when there is nothing to say. */
export const section = (title: string, ...parts: (string | false | null | undefined)[]): string =>
  parts.some(Boolean) ? `## ${title}\n\n${paragraphs(...parts)}` : '';

export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n');

export const bullets = (items: (string | false | null | undefined)[]): string =>
  items.flatMap((item) => (item ? [`- ${item.replaceAll('\n', '\n  ')}`] : [])).join('\n');

export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}\n[${text.length - length} more characters left out]` : text;

export const spoken = (ms: number): string =>
  ms >= 120_000 ? `${Math.round(ms / 60_000)} minutes` : `${ms / 1000} seconds`;

/** Text from a user or an agent as one line of Markdown that renders as itself. */
export const escaped = (text: string): string =>
  text.replace(/[\s\p{Cc}]+/gu, ' ').replace(/[\\`*_[\]<>|~&!#$]/g, '\\$&');

/** The last whole lines that fit in this length. */
export function lastLines(text: string, length: number): string {
  const end = text.slice(-length);
  return text.length > length ? end.slice(end.trimEnd().indexOf('\n') + 1) : end;
}
