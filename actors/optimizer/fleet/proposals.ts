import type { UnitResult } from '../../../machines/round/result.ts';
import { experimentAnswer } from '../../prompts/answers.ts';
import type { EvidenceFolder } from '../../records/evidence.ts';
import type { Answer } from '../../round/contest.ts';
import { oneLine } from '../../text/plain-text.ts';

const LONGEST_HYPOTHESIS = 500;

const hypothesisKey = (key: string, unit: string): string => `${key}/hypothesis_${unit}.txt`;

export function keepHypothesis(
  evidence: EvidenceFolder,
  key: string,
  unit: string,
  { structured, text }: Answer,
): void {
  const stated = experimentAnswer.loose().safeParse(structured).data?.summary ?? text;
  evidence.write(hypothesisKey(key, unit), oneLine(stated, LONGEST_HYPOTHESIS));
}

export const hypothesisOf = (evidence: EvidenceFolder, key: string, unit: string): string =>
  evidence.read(hypothesisKey(key, unit)) || `Unit ${unit} stated no hypothesis.`;

/** The best-ranked unit of each candidate. */
export const distinctCandidates = (ranking: readonly UnitResult[]): UnitResult[] =>
  ranking.filter(
    ({ candidate }, index) =>
      candidate !== null && ranking.findIndex((other) => other.candidate === candidate) === index,
  );
