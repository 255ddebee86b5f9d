import type { Phase } from '../../../machines/commander/plan.ts';
import { namesTickets, type Style, styled, type Topic } from '../../../machines/messages/style.ts';
import type { CommitWords } from '../../proving/commit-words.ts';
import { inertLines, shortened, wrapped } from './wording.ts';

export const SET_ASIDE_HEADING = 'Reported in review and set aside, not fixed:';

const LONGEST = { subject: 72, unitSubject: 110, body: 700, objective: 300, finding: 160 } as const;
const MOST_FINDINGS = 5;
const FINAL_REPAIRS = 'Repair what the final review found';
const SAYS_NOTHING = /^(?:(?:fixup|squash|amend)!|wip\b|merge |revert |(?:complete|finalize) \S+$|carry on$)/i;

export interface MessageFacts {
  mission: string;
  /** Null for the final checkpoint. */
  phase: Pick<Phase, 'id' | 'objective' | 'refactor'> | null;
  style: Style;
  paths: string[];
  /** From the units that made this very tree. */
  written: CommitWords[];
  /** The headlines of the findings that it leaves unfixed. */
  setAside: string[];
  /** The last paragraph. */
  proof: string;
}

/** Messages for a checkpoint, best first: the first usable one from a unit, if there is any, then the plan's. */
export function messagesFor(facts: MessageFacts): string[] {
  const { mission, phase, style, paths, written } = facts;
  const [objective = ''] = inertLines(phase?.objective ?? FINAL_REPAIRS, mission);
  const topic: Topic = { paths, type: typeOf(phase) };
  const subjectOf = (words: string): string => styled(style, words.replace(/^[-*# ]+|[.:\s]+$/g, ''), topic);
  const isUsable = (words: string): boolean =>
    /\p{L}.* .*\p{L}|\p{Lo}{4}/u.test(words.replace(/^\S+: /, '')) && !SAYS_NOTHING.test(words.replace(/\.$/, ''));

  const byUnits = written.flatMap(({ subject, body }) => {
    const [words = ''] = inertLines(withoutBorrowed(subject.trim().split('\n', 1)[0] ?? '', facts), mission, true);
    const whole = subjectOf(words);
    // One that is a little too long still says more than the plan's.
    const short = shortened(whole, LONGEST.subject).replace(/\.$/, '');
    return isUsable(words) && isUsable(short) && whole.length <= LONGEST.unitSubject
      ? messageOf(facts, short, within(LONGEST.body, inertLines(body, mission)))
      : [];
  });
  const [sentence = ''] = objective.split(/(?<=\w{2}[.!?]|[`'")\]][.!?]) (?=[^\p{Ll}\d])/u, 1);
  const phrase = shortened(subjectOf(sentence), LONGEST.subject).replace(/\.$/, '');
  // What an objective adds to the whole mission is advice to the units.
  const [asked] = inertLines(mission, mission);
  const said = sentence === asked ? sentence : objective;
  const verb = /^(?:fix|make)-/.test(phase?.id ?? '') ? '' : topic.type === 'fix' ? 'Fix ' : 'Implement ';
  const named = verb + phase?.id.replace(/[-_]/g, ' ');
  const byPlan = messageOf(
    facts,
    isUsable(phrase) ? phrase : shortened(subjectOf(named), LONGEST.subject),
    within(LONGEST.objective, [phrase === subjectOf(sentence) ? said.slice(sentence.length).trim() : said]),
  );
  return [...byUnits.slice(0, 1), byPlan];
}

/** With the findings that were set aside, and the proof. */
export function messageOf({ mission, setAside, proof }: MessageFacts, subject: string, body: string[]): string {
  const findings = setAside.slice(0, MOST_FINDINGS).map((headline) => {
    const [line = 'See the report.'] = inertLines(`- ${headline.replace(/\s+/g, ' ')}`, mission);
    return shortened(line, LONGEST.finding, '…');
  });
  const more = setAside.length > MOST_FINDINGS ? [`- And ${setAside.length - MOST_FINDINGS} more.`] : [];
  const left = findings.length > 0 ? [SET_ASIDE_HEADING, ...findings, ...more] : [];
  return `${subject}\n\n${wrapped([...body, ...left, proof])}\n`;
}

/** A unit that follows the history copies its ticket or pull request, which is another change's. Nor may it call for a major release. */
function withoutBorrowed(subject: string, { mission, style }: MessageFacts): string {
  const ifAsked = (all: string, name: string): string => (mission.includes(name) ? all : '');
  return (namesTickets(style) ? subject.replace(/^(\w+-\d+): /, ifAsked) : subject)
    .replace(/^\[([A-Z]+-\d+)\]:? /, ifAsked)
    .replace(/ \((#\d+)\)$/, ifAsked)
    .replace(/^(\w+(?:\([^)]+\))?)!: /, '$1: ');
}

function typeOf(phase: MessageFacts['phase']): Topic['type'] {
  if (phase?.refactor) return 'refactor';
  const mends = /^(?:fix|repair|correct|mend|stop|prevent)\b|^make .{1,200} pass/i;
  return !phase || mends.test(phase.id) || mends.test(phase.objective) ? 'fix' : 'feat';
}

function within(length: number, lines: string[]): string[] {
  let room = length;
  return lines.slice(0, 8).flatMap((line) => {
    const kept = line && room >= Math.min(line.length, 80) ? [shortened(line, room, '…')] : [];
    room -= line.length;
    return kept;
  });
}
