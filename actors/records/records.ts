import type { KeptWork, LeftPhase } from '../../machines/commander/kept-work.ts';
import type { Plan } from '../../machines/commander/plan.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { Finding } from '../../machines/proving/findings.ts';
import type { Report } from '../../machines/reviews/merging.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import type { Scope } from '../../machines/round/scope.ts';
import { STATE_FOLDER } from '../../machines/state-folder.ts';
import type { Ending, Progress } from '../../machines/supervisor/progress.ts';
import { FORMATS, upgraded, versionOf } from '../migrations/formats.ts';
import type { Holdout } from '../ports/vault.ts';
import type { Check } from '../ports/worker.ts';
import type { EvidenceFolder } from './evidence.ts';
import type { Guide } from './guides.ts';
import { sha256 } from './hash.ts';
import type { Finished, Rebase, Replay } from './sequels.ts';

/** A validated plan, with what was frozen beside it. */
export interface FrozenPlan {
  plan: Plan;
  /** By phase id. */
  holdouts: Record<string, Holdout>;
  base: { tree: string; bytes: number };
  /** What the plan's `suite` turned out to hold, in words for the user. */
  suiteProof?: string;
}

/** What every squad of a phase is held to. It is frozen before the wave. */
export interface Contract {
  planRef: string;
  /** Null during finalization. */
  phase: string | null;
  /** The input commit's tree, with the harness if there is one. */
  input: string;
  /** The tree that reviewers see changes against. */
  reviewInput: string;
  without: string[];
  /** The trees of the commits that the winner's will follow. */
  checkpoints?: string[];
  scope: Scope;
  fitness: Check;
  /** The rest of the gate. */
  gate: Check[];
  /** What earlier phases rebutted or set aside. */
  dismissed?: Finding[];
  /** What earlier phases repaired. Their reproducers are in `gate`. */
  proven?: Finding[];
  /** The fitness of later phases and the final gate. They may be red, but no test may move out of their reach. */
  later?: Check[];
  /** The base's instructions for agents, if it has any. */
  guidesRef?: string;
  /** How long each command ran on the input commit. */
  tookMs?: Record<string, number>;
  /** The messages that lead to the base, latest first. */
  recentCommits?: string[];
  /** No test shows that the work is done. Candidates are scored by the whole gate, and a judge confirms each. */
  demand?: true;
  /** In a rebase: the commit that is made again. */
  replay?: Replay;
}

export interface FindingRecord extends Report {
  /** What the reproducer printed on the reviewed tree. */
  output: string;
  /** A script that came with it and does not count, and why. */
  script?: string;
  flaw?: string;
  /** The places and titles of the findings that were merged into it. */
  also?: string[];
}

export const asReported = (record: FindingRecord): Report => ({
  ...record,
  reproducer: record.script ?? record.reproducer,
});

/** The bodies that snapshots refer to by hash. */
interface RecordKinds {
  text: string;
  draft: Plan;
  plan: FrozenPlan;
  contract: Contract;
  left: LeftPhase;
  kept: KeptWork;
  guides: Guide[];
  finished: Finished;
  rebase: Rebase;
  finding: FindingRecord;
  run: { arm: string; round: string; results: UnitResult[] };
  claim: { text: string; reference: string };
  report: { arm: string; objective: string; ending: Ending | null; progress: Progress; markdown: string };
}

export interface Records {
  put<Kind extends keyof RecordKinds>(kind: Kind, value: RecordKinds[Kind]): string;
  /** Throws `BAD_STATE` unless the record is there, unchanged and of this kind. */
  get<Kind extends keyof RecordKinds>(kind: Kind, reference: string): RecordKinds[Kind];
  find<Kind extends keyof RecordKinds>(kind: Kind, reference: string): RecordKinds[Kind] | undefined;
}

export function createRecords(evidence: EvidenceFolder): Records {
  const keyOf = (reference: string): string => STATE_FOLDER.records.key(`${reference}.json`);
  const find: Records['find'] = (kind, reference) => {
    const text = /^[0-9a-f]{64}$/.test(reference) ? evidence.read(keyOf(reference)) : undefined;
    const record = text !== undefined && sha256(text) === reference ? JSON.parse(text) : undefined;
    if (record?.kind !== kind) return undefined;
    return upgraded<{ value: never }>(FORMATS.record, record, record.version, evidence.pathOf(keyOf(reference))).value;
  };
  return {
    find,
    put(kind, value) {
      const text = JSON.stringify({ version: versionOf(FORMATS.record), kind, value });
      const reference = sha256(text);
      if (evidence.read(keyOf(reference)) !== text) evidence.writeDurably(keyOf(reference), text);
      return reference;
    },
    get(kind, reference) {
      const value = find(kind, reference);
      if (value !== undefined) return value;
      throw new CampaignError(
        'BAD_STATE',
        `${evidence.pathOf(keyOf(reference))} is missing or was changed. Restore it from a backup, or use another state folder.`,
      );
    },
  };
}
