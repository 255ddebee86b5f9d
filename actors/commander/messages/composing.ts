import type { Phase } from '../../../machines/commander/plan.ts';
import { type Style, styled, type Topic } from '../../../machines/messages/style.ts';
import type { CommitWords } from '../../proving/commit-words.ts';
import { inertLines, shortened, wrapped } from './wording.ts';

export const SET_ASIDE_HEADING = 'Reported in review and set aside, not fixed:';

const LONGEST = { subject: 72, body: 700, objective: 300, finding: 160 } as const;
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
    const [words = ''] = inertLines(subject.trim().split('\n', 1)[0] ?? '', mission);
    return isUsable(words) && subjectOf(words).length <= LONGEST.subject
      ? messageOf(facts, subjectOf(words), within(LONGEST.body, inertLines(body, mission)))
      : [];
  });
  const [sentence = ''] = objective.split(/(?<=\w{2}[.!?]|[`'")\]][.!?]) (?=[^\p{Ll}\d])/u, 1);
  const phrase = shortened(subjectOf(sentence), LONGEST.subject).replace(/\.$/, '');
  // What an objective adds to the whole mission is advice to the units.
  const rest = sentence === mission ? '' : objective.slice(sentence.length).trim();
  const named = `${topic.type === 'fix' ? 'Fix' : 'Implement'} ${phase?.id.replace(/[-_]/g, ' ')}`;
  const byPlan = messageOf(
    facts,
    isUsable(phrase) ? phrase : shortened(subjectOf(named), LONGEST.subject),
    within(LONGEST.objective, [phrase === subjectOf(sentence) ? rest : objective]),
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
