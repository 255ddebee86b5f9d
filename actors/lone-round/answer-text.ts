const FENCE = /^(`{3,}|~{3,})\s*(\S*)/;

/** An answer less one code fence that encloses all of it. Fences inside it stay. */
export function withoutEnclosingFence(answer: string): string {
  const lines = answer.trim().split('\n');
  const [, fence, language] = FENCE.exec(lines[0] ?? '') ?? [];
  if (!fence || lines.length < 2 || lines.at(-1)?.trim() !== fence) return answer;
  const body = lines.slice(1, -1);
  // A document can begin with one code block and end with another. Its first inner fence then closes the first.
  const closesEarly = body.find((line) => line.startsWith(fence))?.trim() === fence;
  return closesEarly && !/^(md|markdown)$/i.test(language ?? '') ? answer : `${body.join('\n')}\n`;
}
