import { type Enclosures, enclose } from '../records/enclosures.ts';

/** A text that fits, or else its first whole lines and the path of a file that has it all. */
export function excerpt(enclosures: Enclosures, name: string, text: string, length: number): string {
  if (text.length <= length) return text;
  return cutShort(text, length, enclose(enclosures, name, { text: `${text}\n` }));
}

export function cutShort(text: string, length: number, path: string): string {
  const lineEnd = text.lastIndexOf('\n', length);
  const start = text.slice(0, lineEnd > length / 2 ? lineEnd : length);
  return `${start}\n[Cut here, with ${text.length - start.length} characters to go. All of it is in ${path} in your folder.]`;
}
