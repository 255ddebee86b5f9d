import { REFERENCE, referencesIn } from '../../../machines/messages/references.ts';
import { plainText } from '../../text/plain-text.ts';

const WIDTH = 72;
const KEY = '[a-z]+(?:-[a-z]+){0,4}-(?:by|id|to|as|checks)|BREAKING[ -]CHANGES?';
const TRAILER = new RegExp(String.raw`^\W*(?:${KEY}|cc|refs?|link|bug|fixes|closes|resolves|index)\s*:`, 'i');
/** What `git am` and `git commit` take for the end of a message or a comment, and a forge for a command. */
const NO_MESSAGE = /^(?:---|diff -|#|\/[a-z_-]+(?: |$))/;
const DANGLING = /(?: (?:a|an|and|as|at|by|for|from|if|in|is|its|of|on|or|so|that|the|to|when|which|with))+$/i;

/**
 * A model's text as paragraphs and list items of one line each, with nothing that Git, a forge or CI would act on. It
 * may name or close only the issues that the mission does.
 */
export function inertLines(text: string, mission: string, isSubject = false): string[] {
  const allowed = referencesIn(mission);
  const isAllowed = (issue: string, keyword?: string): boolean =>
    allowed.some((own) => own.issue === issue && (own.closes || !keyword));
  const lines = plainText(text.slice(0, 4000).replace(/\r\n?|[\u2028\u2029]/g, '\n'))
    .replace(/[\p{Cf}\p{Cs}]/gu, '')
    .split('\n')
    .map((line) => line.trim())
    // No subject is a trailer, and many start with `BUG:` or `refs:`.
    .filter((line) => (isSubject || !TRAILER.test(line)) && !NO_MESSAGE.test(line))
    .filter((line) => {
      const rest = line.replace(REFERENCE, (all, keyword, issue) => (isAllowed(issue, keyword) ? all : ''));
      return rest === line || /\p{L}/u.test(rest);
    });
  return lines
    .join('\n')
    .split(/\n{2,}|\n(?=[-*] )/)
    .map((passage) =>
      passage
        .replace(/\s+/g, ' ')
        .replace(/(?<![\w.])@+(?![\w-]+\/)/g, '')
        .replace(new RegExp(String.raw`\b(${KEY})[ :]*:`, 'gi'), '$1')
        .replace(/\b(?:skip[ -](?:ci|actions)|(?:ci|actions)[ -]skip|no[ _]ci)(?=[\]*])/gi, '($&)')
        .replace(REFERENCE, (all, keyword = '', issue) =>
          isAllowed(issue, keyword) ? all : `${keyword.trim()}${keyword && ' '}no. ${/\d+$/.exec(issue)?.[0]}`,
        )
        .trim(),
    )
    .filter((passage) => /\p{L}/u.test(passage));
}

/** The whole sentences that fit, or else as much of the first as makes a phrase. */
export function shortened(line: string, length: number, ellipsis = ''): string {
  if (line.length <= length) return line;
  const start = line.slice(0, length + 1 - ellipsis.length);
  const sentences = /^.{20,}[.!?](?= )/.exec(start)?.[0];
  if (sentences) return sentences;
  const phrase = /^.{24,}(?=[,;:] | \(| (?:and|so|when|which|without) )/.exec(start) ?? /^.+(?= )/.exec(start);
  const cut = phrase?.[0] ?? start.slice(0, -1).replace(/\p{Cs}$/u, '');
  const whole = cut.split('`').length % 2 === 0 ? cut.replace(/ ?`[^`]*$/, '') : cut;
  return whole.replace(/[,;:]$/, '').replace(DANGLING, '') + ellipsis;
}

/** Lines from `inertLines` as a body: wrapped, with list items kept together. */
export const wrapped = (lines: string[]): string =>
  lines
    .map((line, index) => {
      const isItem = /^[-*] /.test(line);
      const rows: string[] = [];
      for (const word of line.split(' ')) {
        const last = rows.at(-1);
        if (last !== undefined && last.length + word.length < WIDTH) rows[rows.length - 1] = `${last} ${word}`;
        else rows.push((last !== undefined && isItem ? '  ' : NO_MESSAGE.test(word) ? ' ' : '') + word);
      }
      return (index === 0 ? '' : isItem && /^[-*] /.test(lines[index - 1] ?? '') ? '\n' : '\n\n') + rows.join('\n');
    })
    .join('');
