import { join } from 'node:path';
import type { UnitResult } from '../../../machines/round/result.ts';
import { codeAnswer } from '../../contests/answers.ts';
import type { Answer } from '../../round/contest.ts';
import type { Fleet } from './fleet.ts';

const LONGEST_HYPOTHESIS = 500;

const hypothesisPath = ({ state }: Fleet, key: string, unit: string): string =>
  join(state, key, `hypothesis_${unit}.txt`);

export function keepHypothesis(fleet: Fleet, key: string, unit: string, { structured, text }: Answer): void {
  const stated = codeAnswer.loose().safeParse(structured).data?.summary ?? text;
  fleet.files.write(hypothesisPath(fleet, key, unit), stated.trim().slice(0, LONGEST_HYPOTHESIS));
}

export const hypothesisOf = (fleet: Fleet, key: string, unit: string): string =>
  fleet.files.read(hypothesisPath(fleet, key, unit)) || `Unit ${unit} stated no hypothesis.`;

/** The best-ranked unit of each candidate. */
export const distinctCandidates = (ranking: readonly UnitResult[]): UnitResult[] =>
  ranking.filter(
    ({ candidate }, index) =>
      candidate !== null && ranking.findIndex((other) => other.candidate === candidate) === index,
  );
