import * as z from 'zod';
import type { Candidate } from '../../machines/proving/work.ts';
import { type EvidenceFolder, readRanking } from '../records/evidence.ts';

const LONGEST = 4000;

/** A unit's commit message, as it wrote it. */
export interface CommitWords {
  subject: string;
  body: string;
}

const answered = z.object({ commitSubject: z.string(), commitBody: z.string().catch('') });

const keyOf = (round: string, unit: string): string => `${round}/commit_${unit}.json`;

/** An answer counts with or without them. */
export function keepCommitWords(evidence: EvidenceFolder, round: string, unit: string, answer: unknown): void {
  const { data } = answered.safeParse(answer);
  if (!data) return;
  const words: CommitWords = { subject: data.commitSubject.slice(0, LONGEST), body: data.commitBody.slice(0, LONGEST) };
  evidence.writeDurably(keyOf(round, unit), JSON.stringify(words, null, 1));
}

/** Those of the candidate's own unit, then of the others in its round that made the same tree. */
export function commitWordsFor(evidence: EvidenceFolder, { round, unit, tree }: Candidate): CommitWords[] {
  const twins = readRanking(evidence, round).flatMap((result) => (result.candidate === tree ? result.unit : []));
  return [...new Set([unit, ...twins])].flatMap((each) => JSON.parse(evidence.read(keyOf(round, each)) ?? '[]'));
}
