/** How many commits, merges aside, a style is read from. */
export const RECENT_COMMITS = 20;

const TYPES = 'build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test';
const CONVENTIONAL = new RegExp(`^(?:${TYPES})(?:\\(([\\w./-]{1,24})\\)|\\([^)]+\\))?!?: `);
const AREA = /^([\w./-]{1,24}): /;
/** Where areas have capitals, as `BUG:` and `ENH:` do, they may be kinds of change. */
const KINDS = {
  fix: /^(?:BUG|FIX|Fix)$/,
  feat: /^(?:ENH|FEAT|Feat)$/,
  refactor: /^(?:MAINT|REF|Refactor)$/,
  chore: /^(?:MAINT|Chore)$/,
};
const TICKET = /^[a-z]+-\d+$/i;
const ANY_PREFIX = /^[\w./-]+(?:\([^)]+\))?!?: /;

/** What most of a repository's recent subjects have in common. */
export interface Style {
  /** `conventional` is `fix(parser): …`, and `area` is `parser: …`. */
  prefix: 'conventional' | 'area' | null;
  /** The areas, or the scopes if nearly every subject has one. The commonest is first. */
  areas: string[];
  isLowerCase: boolean;
}

/** What a subject is about. */
export interface Topic {
  type: 'feat' | 'fix' | 'refactor' | 'chore';
  paths: string[];
}

export function styleOf(messages: string[]): Style {
  const subjects = messages.map((message) => message.split('\n', 1)[0] ?? '');
  const isUsual = (pattern: RegExp, texts = subjects): boolean =>
    texts.length > 0 && texts.filter((text) => pattern.test(text)).length * 2 >= texts.length;
  const prefix = isUsual(CONVENTIONAL) ? 'conventional' : isUsual(AREA) ? 'area' : null;
  const matches = subjects.flatMap((subject) => {
    const match = (prefix === 'area' ? AREA : CONVENTIONAL).exec(subject);
    return match ? [match] : [];
  });
  const named = matches.flatMap(([, area]) => area ?? []);
  const uses = (area: string): number => named.filter((other) => other === area).length;
  const descriptions = prefix ? matches.map(({ input, 0: head }) => input.slice(head.length)) : subjects;
  return {
    prefix,
    areas: prefix && named.length >= 0.8 * matches.length ? [...new Set(named)].sort((a, b) => uses(b) - uses(a)) : [],
    isLowerCase: isUsual(/^\p{Ll}/u, descriptions),
  };
}

/** A subject in that style. One that has the right kind of prefix keeps it. */
export function styled(style: Style, subject: string, topic: Topic): string {
  const [own] = (style.prefix === 'conventional' ? CONVENTIONAL : ANY_PREFIX).exec(subject) ?? [];
  const words = own === undefined ? subject.replace(ANY_PREFIX, '') : subject.slice(own.length);
  if (own && !style.prefix) return subject;
  // Only an ordinary word changes its case, and no name from the code.
  const cased = words.replace(/^\p{L}(?=\p{Ll}*(?: |$))/u, (letter) =>
    style.isLowerCase ? letter.toLowerCase() : letter.toUpperCase(),
  );
  return (own ?? prefixOf(style, topic)) + cased;
}

/** Whether the prefixes are tickets, as in `SHOP-12: …`. */
export const namesTickets = ({ prefix, areas: [area = ''] }: Style): boolean => prefix === 'area' && TICKET.test(area);

function prefixOf(style: Style, { type, paths }: Topic): string {
  const { prefix, areas } = style;
  // Only a stand-in, which has no paths, may borrow one.
  if (namesTickets(style) && paths.length > 0) return '';
  const touched = areas.find((area) => paths.some((path) => `/${path.replace(/\.\w+$/, '')}/`.includes(`/${area}/`)));
  // A linter may allow only the scopes that are in use, while an area is just a name for the place.
  const area =
    touched ??
    areas.find((name) => KINDS[type].test(name)) ??
    (prefix === 'area' ? /([\w-]{1,24})[^/]*$/.exec(paths[0] ?? '')?.[1] : undefined) ??
    areas[0];
  if (prefix === 'conventional') return `${type}${area ? `(${area})` : ''}: `;
  return prefix ? `${area}: ` : '';
}

/** The message of a commit in a workspace, where a gate may lint it before the real one is known. */
export const standInMessage = (style: Style): string =>
  `${styled(style, 'Update the code', { type: 'fix', paths: [] })}\n`;

/** It breaks every usual rule, so a gate that passes it does not read messages. */
export const UNFIT_MESSAGE = `WIP ${'Not Fit To Send '.repeat(10)}.\n${'No blank line, and too long. '.repeat(10)}\n`;
