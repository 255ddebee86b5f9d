import { join } from 'node:path';

// A name may have spaces, so the words that follow are taken too.
const PATH_IN_TEXT = /(?:(?<![\w.:/-])|(?<=file:\/\/))(?=((?:~|\$HOME|\$\{HOME\})?\/[^\n"'`:;,()<>|&]{1,300}))/g;

/** For each path in a text, where it could end: the longest reading first. */
export function pathsIn(text: string, home: string): string[][] {
  const starts = new Set([...text.matchAll(PATH_IN_TEXT)].map(([, rest = '']) => rest));
  return [...starts].map((rest) => {
    const words = rest
      .replace(/^[^/]+/, () => home)
      .split(' ')
      .slice(0, 5);
    return words
      .map((_, index) =>
        join(
          words
            .slice(0, index + 1)
            .join(' ')
            .replace(/(?<=.)[./]+$/, ''),
        ),
      )
      .reverse();
  });
}
