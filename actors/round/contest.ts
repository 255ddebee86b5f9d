import { quoting } from '../../machines/overview/losses.ts';
import type { UnitResult, UnitStatus } from '../../machines/round/result.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import type { AgentOrder, AgentReturn, Frozen } from '../ports/worker.ts';
import { codeAnswer } from '../prompts/answers.ts';
import { oneLine } from '../text/plain-text.ts';

const LONGEST_WORDS = 1000;

export type Answer = Extract<AgentReturn, { status: 'answered' }>;

export interface Score
  extends Pick<UnitResult, 'status' | 'reason' | 'tally' | 'gatePassed' | 'barredBy' | 'unmet' | 'isNearMiss'> {
  /** What was scored in place of the candidate, and the paths that it lacks. */
  trimmed?: { candidate: string; lines: number; dropped: string[] };
}

/** What a candidate is in one kind of round, and how it is checked. Each method may run again after a restart. */
export interface Contest<Task> {
  /** A repair builds on the best candidate, so work that the round timeout cuts is frozen and scored too. */
  startsRepairs?: boolean;
  /** The one prompt that every unit gets. */
  prompt(spec: RoundSpec<Task>, scope: EffectScope): Promise<string>;
  /** What each unit works on, and what it hands in. */
  setting(spec: RoundSpec<Task>): Pick<AgentOrder, 'layout' | 'exhibits' | 'capture' | 'schema'>;
  /** Whether an answer is so malformed that the unit is asked once more. */
  isMalformed?(spec: RoundSpec<Task>, answer: Answer): boolean;
  /** What an answer enters the round as. */
  entryOf(spec: RoundSpec<Task>, unit: string, answer: Answer): Promise<Frozen>;
  check(spec: RoundSpec<Task>, unit: string, candidate: string, scope: EffectScope): Promise<Score>;
  /** Work that needs no answer, for while a squad's reviewers think. The round does not close before it ends. */
  meanwhile?(spec: RoundSpec<Task>, scope: EffectScope): Promise<void>;
  /** The last word on the ranking. No unit is running by then. */
  close?(spec: RoundSpec<Task>, ranking: UnitResult[], scope: EffectScope): Promise<UnitResult[]>;
}

export const failed = (failure: UnitStatus, reason: string): Frozen => ({ entry: { failure, reason } });

/** The files are the result, so a missing answer loses nothing. Only a refusal counts. */
export function capturedIn({ structured, frozen }: Answer): Frozen {
  const answer = codeAnswer.loose().safeParse(structured).data;
  if (answer?.outcome !== 'impossible') return frozen as Frozen;
  return failed('IMPOSSIBLE', oneLine(answer.summary, LONGEST_WORDS));
}

/** A unit that handed in no code may have asked a question, so its words go with its failure. */
export function withWords(frozen: Frozen, answer: Answer): Frozen {
  const { entry } = frozen;
  if (!('failure' in entry) || (entry.failure !== 'NO_OUTPUT' && entry.failure !== 'MALFORMED')) return frozen;
  return { ...frozen, entry: { ...entry, reason: quoting(entry.reason, wordsIn(answer)) } };
}

export function wordsIn({ structured, text }: Answer): string {
  const summary = codeAnswer.pick({ summary: true }).loose().safeParse(structured).data?.summary.trim();
  // Beside a structured answer, the text may be only the same again as JSON.
  return oneLine(summary || (structured && text.startsWith('{') ? '' : text), LONGEST_WORDS);
}
