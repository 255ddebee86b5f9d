import type { UnitResult, UnitStatus } from '../round/result.ts';
import { wordOverlap } from '../words.ts';

/** Units of one round that failed in the same way. Both texts may hold anything that an agent or a test wrote. */
export interface Loss {
  units: string[];
  status: UnitStatus;
  /** Such as `units 01-04 changed nothing`. */
  text: string;
  /** What the first of them said in place of a result. */
  words: string | null;
}

const SAID = ' It said: ';
const UNCHANGED = ' The unit changed nothing.';
const MOST_QUOTED = 3;
/** The share of their words that two answers have in common when they say the same. */
const ALIKE = 0.6;

const PHRASES: Partial<Record<UnitStatus, string>> = {
  RED: 'lost',
  BUILD_FAIL: 'failed to build',
  CRASH: 'crashed',
  TIMEOUT: 'ran out of time',
  NO_TALLY: 'gave no test result',
  PROTECTED: 'caught changing a protected file',
  PLACEHOLDER: 'caught leaving a placeholder',
  WRONG_TOTAL: 'caught with the wrong test total',
  INCOMPLETE: 'left out something that the change needs',
  TOO_LARGE: 'changed too much',
  IMPOSSIBLE: 'called the task impossible',
  MALFORMED: 'gave no usable answer',
  LIMITED: 'met a usage limit',
  UNFINISHED: 'did not finish',
  CULLED: 'did not finish in time',
};

/** A reason that ends with what the unit said. */
export const quoting = (reason: string, words: string): string => (words ? `${reason}${SAID}${words}` : reason);

/** The same for a unit that handed in the very candidate that it was given. */
export const quotingUnchanged = (reason: string, words: string): string => quoting(`${reason}${UNCHANGED}`, words);

export const isQuestion = (words: string | null): boolean => /\S[?？](?![\w.?:=[])/.test(words ?? '');

/** Whether half of a round's units asked something, which another fleet would only ask again. */
export const isAsking = (ranking: UnitResult[]): boolean =>
  ranking.length > 0 &&
  2 * ranking.filter((result) => result.status !== 'GREEN' && isQuestion(lossOf(result).words)).length >=
    ranking.length;

/** Whether a unit handed in any work of its own. */
export const hasOwnWork = ({ candidate, reason }: UnitResult): boolean =>
  candidate !== null && !reason.includes(UNCHANGED);

/** Why the units of a round are not green, with alike ones merged. Those that are quoted come last, questions first. */
export function lossesOf(ranking: UnitResult[]): Loss[] {
  const groups: Loss[] = [];
  for (const result of ranking.filter(({ status }) => status !== 'GREEN')) {
    const loss = lossOf(result);
    const group = groups.find(({ text, words }) => text === loss.text && areAlike(words, loss.words));
    if (group) group.units.push(result.unit);
    else groups.push(loss);
  }
  const urgency = ({ words, status, units }: Loss): number =>
    (isQuestion(words) || status === 'IMPOSSIBLE' ? ranking.length : 0) + units.length;
  const quoted = groups.filter(({ words }) => words !== null).sort((a, b) => urgency(b) - urgency(a));
  const others = quoted.slice(MOST_QUOTED);
  const rest = others.slice(0, 1).map(({ status }) => {
    const units = others.flatMap((loss) => loss.units);
    return { units, status, text: 'gave no result either, in other words', words: null };
  });
  return [...groups.filter(({ words }) => words === null), ...quoted.slice(0, MOST_QUOTED), ...rest].map((loss) => ({
    ...loss,
    text: `${unitNames(loss.units)} ${loss.text}`,
  }));
}

/** `unit 03`, or `units 01-04, 07`. */
export function unitNames(units: string[]): string {
  const runs: string[][] = [];
  for (const unit of units.toSorted()) {
    const run = runs.at(-1);
    if (run && Number(run.at(-1)) + 1 === Number(unit)) run.push(unit);
    else runs.push([unit]);
  }
  const names = runs.flatMap((run) => (run.length > 2 ? `${run[0]}-${run.at(-1)}` : run));
  return `unit${units.length > 1 ? 's' : ''} ${names.join(', ')}`;
}

function lossOf({ unit, status, reason, dropped = [] }: UnitResult): Loss {
  const isUnchanged = status === 'NO_OUTPUT' || reason.includes(UNCHANGED);
  const at = reason.indexOf(SAID);
  const words = status === 'IMPOSSIBLE' ? reason : at < 0 ? '' : reason.slice(at + SAID.length);
  const phrase = isUnchanged ? unchanged(dropped) : (PHRASES[status] ?? `lost with ${status}`);
  const cause = words || isUnchanged || !reason ? '' : `: ${reason}`;
  return { units: [unit], status, text: `${phrase}${words ? ', and said' : cause}`, words: words || null };
}

const unchanged = (dropped: string[]): string =>
  dropped.length === 0
    ? 'changed nothing'
    : `changed only files that are out of scope (${dropped.slice(0, 3).join(', ')})`;

function areAlike(one: string | null, other: string | null): boolean {
  if (one === null || other === null || one === other) return one === other;
  return wordOverlap(one, other) >= ALIKE;
}
