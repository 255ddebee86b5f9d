import type { Head } from '../../machines/commander/context.ts';
import type { CheckpointOverview } from '../../machines/overview/overview.ts';
import type { Finding } from '../../machines/proving/findings.ts';
import type { CheckpointRequest } from '../ports/repository.ts';

/** What the user asks of a finished campaign. */
export type SequelRequest = ({ kind: 'revision'; text: string } | { kind: 'rebase'; onto?: string }) & {
  /** In place of another that is not finished. It is not stored. */
  giveUp?: boolean;
};

/** A complete campaign, as a revision or a rebase found it. One that falls short can be given up for another from here. */
export interface Finished {
  base: string;
  changesOn?: string;
  baseId?: string;
  branch?: string;
  planRef: string;
  head: Head;
  dismissed?: Finding[];
  proven?: Finding[];
  checkpoints: CheckpointOverview[];
}

/** One commit of a rebase, or a final gate that had none. */
export interface ReplayStep {
  phase: string | null;
  commit: string;
  /** Empty where there was no commit. */
  message: string;
  /** The trees before and after it. */
  ancestor: string;
  checkpoint: string;
  /** How many phases come before it. */
  index: number;
  /** The final gate is a part of its gate. */
  isFinal: boolean;
  /** It is the user's own work, under the checkpoints. */
  isUsers: boolean;
  /** The new base has it in its history. */
  isUpstream: boolean;
  /** The findings whose reproducers it turned green. */
  proves: string[];
}

export interface Rebase extends Pick<CheckpointRequest, 'replaces'> {
  steps: ReplayStep[];
}

/** A step, merged. All but the conflicts are trees. */
export interface Replay extends ReplayStep, Pick<CheckpointRequest, 'replaces'> {
  upstream: string;
  /** With conflict markers. */
  merged: string;
  conflicts: string[];
  /** The two sides, less their changes to held-out tests. */
  shown: { upstream: string; checkpoint: string };
}
