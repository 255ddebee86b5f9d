export const depthOf = (line: string): number => line.search(/\S/);

/** The indexes of the lines that open the blocks around a line, innermost first. Indentation tells that in any language. */
export function openersOf(lines: string[], index: number): number[] {
  const openers: number[] = [];
  for (let at = index - 1, depth = depthOf(lines[index] ?? ''); at >= 0 && depth > 0; at--) {
    const line = lines[at] ?? '';
    if (depthOf(line) < 0 || depthOf(line) >= depth || /^\s*(?:[)\]#]|\{\s*$)/.test(line)) continue;
    depth = depthOf(line);
    openers.push(at);
  }
  return openers;
}

/** The index of the last line of the block that a line opens. */
export function closerOf(lines: string[], opener: number): number {
  const depth = depthOf(lines[opener] ?? '');
  const isOutside = (line: string) => depthOf(line) >= 0 && depthOf(line) <= depth && line.trim() !== '{';
  const next = lines.findIndex((line, at) => at > opener && isOutside(line));
  if (/^\s*(?:\}|end\w*\b)/.test(lines[next] ?? '')) return next;
  return lines.findLastIndex((line, at) => (next < 0 || at < next) && depthOf(line) >= 0);
}
