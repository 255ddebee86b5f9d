import * as z from 'zod';
import type { Packet } from '../records/packet.ts';
import { oneLine, plainText } from '../text/plain-text.ts';
import { fenced, section } from './markdown.ts';

const SHOWN = { subjects: 10, whole: 2 } as const;

export const commitFields = {
  commitSubject: z.string().nullable().describe('The subject of a commit of this work, in 72 characters at most'),
  commitBody: z.string().nullable().describe('Its body: why, in a few sentences. Null if the subject says it all'),
};

export function commitText({ contract: { recentCommits = [] } }: Packet): string {
  const subjects = recentCommits.slice(0, SHOWN.subjects).map((message) => oneLine(message.split('\n')[0] ?? '', 100));
  const whole = recentCommits.filter((message) => message.includes('\n\n')).slice(0, SHOWN.whole);
  return section(
    'The commit message',
    'If your work wins, it becomes one commit with your "commitSubject" and "commitBody". Describe all that is uncommitted in your folder, what you started from included, for a reader of the history: what changes and why, with no word of agents, rounds or test results. Add no trailer or sign-off, and name no issue that the mission does not.',
    subjects.length > 0 && `Follow the style of the latest commits:\n\n${fenced(subjects.join('\n'))}`,
    ...whole.map((message) => `One of them, with the start of its body:\n\n${fenced(plainText(message))}`),
  );
}
