export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+|\?/gu) ?? [];

/** The share of their words that two texts have in common, from 0 to 1. */
export function wordOverlap(a: string, b: string): number {
  const [one, other] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
  const shared = [...one].filter((word) => other.has(word)).length;
  return shared / (one.size + other.size - shared || 1);
}

/** The last line that a command printed, less the times, addresses and temporary paths that differ from run to run. */
export const lastWordsOf = ({ stdout, stderr }: { stdout: string; stderr: string }): string =>
  ((stderr.trim() || stdout.trim()).split('\n').at(-1) ?? '')
    .split(/\s+/)
    .filter((word) => !/[\d/]/.test(word))
    .join(' ')
    .slice(0, 300);
