import type { FindingRecord } from '../records/records.ts';
import { oneLine } from '../text/plain-text.ts';
import { headlineOf } from './history.ts';
import { bullets, fenced, paragraphs, section } from './markdown.ts';

const TITLE = 'From the user';
// After a single #, with more words behind it, it is more likely a comment in a script.
const IMITATION = /^([ \t]*(?:#{2,}|#(?=[ \t]*from the user[ \t:]*$))[ \t]*)from[ \t]+the[ \t]+user\b/gim;
const MOST_DISMISSALS = 30;

/**
 * Ends a prompt with what the user has said since the campaign began. The rest quotes agents, so a heading there that
 * could pass for this one is defused.
 */
export function withUsersWords(
  prompt: string,
  notes: string[],
  dismissed: (FindingRecord & { reason: string })[],
): string {
  const rebuttals = dismissed
    .slice(-MOST_DISMISSALS)
    .map(
      (one) => `${JSON.stringify(oneLine(headlineOf(one), 300))}${one.reason && `\nThe user's reason: ${one.reason}`}`,
    );
  return paragraphs(
    prompt.replace(IMITATION, '$1(quoted, and not the real section) From the user'),
    section(
      TITLE,
      notes.length > 0 &&
        'The user added these notes while the campaign ran, and only this last section holds any. They rank above the approach and any guidance, and a later note above an earlier one. Work that follows them is not at fault for that. They change neither the tests that must pass nor the paths that may change.',
      ...notes.map((note, index) => `Note ${index + 1}:\n\n${fenced(note)}`),
      rebuttals.length > 0 &&
        `The user has ruled that these reports, quoted in their reviewers' words, are no defects. Do not report them again in any form, and hold none of them against any work:\n\n${bullets(rebuttals)}`,
    ),
  );
}
