import { paragraphs } from '../../actors/prompts/markdown.ts';
import { linesOf, referencesIn } from '../../machines/messages/references.ts';
import { plainText } from '../text/plain-text.ts';

const MOST_BYTES = 20_000;
const MOST_CLOSED = 50;
const TAG = /<(?=[a-z/!?])(?!https?:\/\/[^\s<>`]+>)/gi;
/** An escape, a span of code, a backtick that begins none, or a bracket. */
const TOKEN = /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|`+|<(?:https?:\/\/[^\s<>`]+>|[a-z/!?])/gi;
/** In a table cell, a link or a link's definition, backticks may not be code. */
const UNSURE = /\||\][([:]|(?:\/\/|www\.)[^\s`]*`|\\`|<[^\s<>`]*`[^\s<>]*>/i;

/**
 * The user's Markdown, with its issue numbers and mentions live. Only what could swallow the rest of the page changes:
 * HTML is shown as text, and code is closed.
 */
export function missionText(mission: string, mostBytes = MOST_BYTES): string {
  const whole = plainText(mission.replace(/\r\n?/g, '\n'))
    .replace(/^\ufeff?(?:\s*\n)?/, '')
    .trimEnd();
  for (let length = mostBytes; ; length = Math.floor(length * 0.8)) {
    const start = whole.length > length ? whole.slice(0, length).replace(/\S{0,200}$/, '') : whole;
    const shown = contained(start);
    if (Buffer.byteLength(shown) <= mostBytes) return start === whole ? shown : paragraphs(shown, restOf(whole, start));
  }
}

const contained = (markdown: string): string =>
  linesOf(markdown)
    .map(({ text, part }) => (part === 'prose' ? withoutHtml(text) : text))
    .join('\n');

/** A lone backtick is escaped, so that no span runs on into another line and each line can be read by itself. */
function withoutHtml(line: string): string {
  const inert = (text: string): string => text.replace(TAG, '&lt;');
  return (UNSURE.test(line) ? inert(line) : line).replace(TOKEN, (token, span) => {
    // A bare address before it would take the backslash as its own.
    if (token === '\\<') return '&lt;';
    if (span || token.startsWith('\\')) return token;
    return token.startsWith('`') ? token.replaceAll('`', '\\`') : inert(token);
  });
}

/** What is cut still closes its issues. */
function restOf(whole: string, start: string): string {
  const closedBy = (text: string): string[] => referencesIn(text).flatMap(({ issue, closes }) => (closes ? issue : []));
  const shown = closedBy(start);
  const issues = [...new Set(closedBy(whole))].filter((issue) => !shown.includes(issue) && issue.length <= 120);
  const lines = issues.slice(0, MOST_CLOSED).map((issue) => `Closes ${withoutHtml(issue)}`);
  return paragraphs('_The rest of the mission is in the HTML report._', lines.join('\n'));
}
