import { type Enclosures, enclose } from '../records/enclosures.ts';
import type { Guide } from '../records/guides.ts';
import { excerpt } from './excerpt.ts';
import { bullets, fenced, paragraphs, section } from './markdown.ts';

const GUIDES_LENGTH = 20_000;
const MOST_QUOTED = 8;

/** What every role gets beside its task. */
export interface Briefing {
  guides: Guide[];
  enclosures: Enclosures;
}

export function guidesText({ guides, enclosures }: Briefing): string {
  if (guides.length === 0) return '';
  const nameOf = ({ paths }: Guide): string => `instructions/${paths[0]}.txt`;
  const quoted = guides.slice(0, MOST_QUOTED);
  const share = shareOf(quoted.map(({ text }) => text.length));
  const others = guides
    .slice(MOST_QUOTED)
    .map((guide) => `${guide.paths.join(', ')}: ${enclose(enclosures, nameOf(guide), { text: guide.text })}`);
  return section(
    "The repository's instructions for agents",
    'They are quoted from the commit that the campaign began at, and each holds for its own folder. The work has to follow them. Where they differ from the rest of this prompt, as on what to run or commit, this prompt holds.',
    ...quoted.map((guide) =>
      paragraphs(`${guide.paths.join(', ')}:`, fenced(excerpt(enclosures, nameOf(guide), guide.text, share))),
    ),
    others.length > 0 &&
      `Those of other folders are files in yours:\n\n${excerpt(enclosures, 'instructions.txt', bullets(others), 3000)}`,
  );
}

/** The most that one may take. Short ones stay whole, and leave their room to the rest. */
function shareOf(lengths: number[]): number {
  let room = GUIDES_LENGTH;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(room / (lengths.length - index));
    if (length > share) return share;
    room -= length;
  }
  return GUIDES_LENGTH;
}
