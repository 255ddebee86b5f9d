export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+|\?/gu) ?? [];

/** The share of their words that two texts have in common, from 0 to 1. */
export function wordOverlap(a: string, b: string): number {
  const [one, other] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
  const shared = [...one].filter((word) => other.has(word)).length;
  return shared / (one.size + other.size - shared || 1);
}
