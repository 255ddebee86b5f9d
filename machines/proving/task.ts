import { countedFormat } from '../round/ranking.ts';
import type { TallyFormat } from '../round/tally.ts';
import { type Finding, isDismissed } from './findings.ts';
import { championTree, type Failure, mayForgoRepair, type Work } from './work.ts';

/** Names that end in `Ref` are hashes of stored records. A candidate is the hash of a Git tree. */
interface UnderContract {
  contractRef: string;
}

export interface CodeTask extends UnderContract {
  type: 'code';
  /** The candidate to build on, or null for the phase's input. */
  start: string | null;
  guidanceRef: string | null;
  failure: Failure | null;
  findings: Finding[];
  /** Other green candidates, for an integration round to draw on. */
  rivals: string[];
  /** Whether it takes the whole gate to win. That scores each candidate, unless a champion passes it and nothing has failed. */
  gated: boolean;
  /** There is no champion yet, so in a squad a fleet will compare the green candidates. */
  isOpen?: boolean;
  /** The champion can do without this round, so it must leave the calls that the rest of the campaign needs. */
  isOptional?: boolean;
  /** How earlier rounds counted the tests, where the baseline did not. */
  counted?: TallyFormat;
}

export interface HarnessTask extends UnderContract {
  type: 'harness';
  /** Why the last attempt gave no harness. */
  objectionsRef: string | null;
}

export interface ReconTask extends UnderContract {
  type: 'recon';
  guidanceRef: string;
}

export interface CompareTask extends UnderContract {
  type: 'compare';
  /** Where they were scored and probed. */
  round?: string;
  trees: string[];
}

export interface VetHarnessTask extends UnderContract {
  type: 'vet-harness';
  harnesses: { tree: string; tests: number }[];
}

export interface RefuteTask extends UnderContract {
  type: 'refute';
  tree: string;
  /** What has been rebutted or set aside in this phase. */
  dismissed?: Finding[];
}

export type ReviewTask = ReconTask | CompareTask | VetHarnessTask | RefuteTask;
export type CampaignTask = CodeTask | HarnessTask | ReviewTask;

type WithoutContract<Task> = Task extends unknown ? Omit<Task, 'contractRef'> : never;
export type TaskOrder = WithoutContract<CampaignTask>;

export function refuteTaskOf(work: Work): TaskOrder {
  const dismissed = work.findings.filter(isDismissed);
  return { type: 'refute', tree: championTree(work), ...(dismissed.length > 0 && { dismissed }) };
}

export function codeTaskOf(work: Work, gated: boolean, rivals: string[] = []): TaskOrder {
  const { best, failure, findings, guidanceRef } = work;
  const counted = work.counted ?? (best ? countedFormat([best]) : undefined);
  return {
    type: 'code',
    start: best?.tree ?? null,
    failure,
    findings,
    counted,
    guidanceRef,
    gated,
    rivals,
    isOpen: work.champion === null,
    isOptional: mayForgoRepair(work),
  };
}
