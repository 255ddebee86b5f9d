import fc from 'fast-check';
import { expect, test } from 'vitest';
import { missionText } from '../../../adapters/report/mission.ts';
import { linesOf } from '../../../machines/messages/references.ts';

test('ordinary Markdown is kept byte for byte, however it was saved', () => {
  const mission =
    '# Export\n\n1. `Vec<T>` if a < b & c, for @someone.\n\n```html\n<!-- <b>\n```\n\nSee <https://example.com/a_b>.\n\nFixes #12';
  expect(missionText(mission)).toBe(mission);
  expect(missionText(`\ufeff${mission.replaceAll('\n', '\r\n')}\r\n`)).toBe(mission);
});

test.each([
  ['Fixes #12 <!-- and', 'Fixes #12 &lt;!-- and'],
  ['<details>\n</table>', '&lt;details>\n&lt;/table>'],
  ['a\n````sh\n```', 'a\n````sh\n```\n````'],
  ['- a\n  ```\n  b\n<!--', '- a\n```\nb\n<!--\n```'],
  ['`a\nb` <details> `c`', '\\`a\nb` <details> `c\\`'],
  ['www.example.com\\<details>', 'www.example.com&lt;details>'],
  ['| `a|<details>` |', '| `a|&lt;details>` |'],
])('%j cannot swallow the rest of the page', (mission, shown) => expect(missionText(mission)).toBe(shown));

test('a mission of any length fits, and still closes its issue', () => {
  const shown = missionText(`\`\`\`\n${'語 <a>\n'.repeat(20_000)}Fixes #9\n\`\`\`\nFixes #12`);
  expect(Buffer.byteLength(shown)).toBeLessThan(21_000);
  expect(shown).toMatch(/\n```\n\n_The rest.*\n\nCloses #12$/);
});

test('what follows a mission is never code, and no line of it begins with HTML', () => {
  const piece = fc.constantFrom('\n', '\r', '  ', '- ', '> ', '`', '```', '~~~', '<!--', '<pre>', 'a', '\\', '|');
  const check = (parts) => {
    const lines = linesOf(`${missionText(parts.join(''))}\n\n## Next`);
    expect(lines.at(-1)).toEqual({ text: '## Next', part: 'prose' });
    expect(lines.filter(({ text, part }) => part === 'prose' && /^[ >-]*</.test(text))).toEqual([]);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), check), { seed: 16, numRuns: 500 });
});
