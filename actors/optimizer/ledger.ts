import type * as z from 'zod';
import {
  type AttemptRecord,
  type Checkpoint,
  type FrozenCampaign,
  firstCheckpoint,
  frozenSchema,
  type Marker,
  markerSchema,
  nextCheckpoint,
  recordSchema,
  transitionFault,
} from '../../machines/optimizer/ledger.ts';
import { checkOrRefuse, parseJsonOrRefuse, refuse } from '../../machines/optimizer/refusal.ts';
import { FORMATS, upgraded } from '../migrations/formats.ts';
import type { LedgerLock } from '../ports/ledger-disk.ts';
import { digest } from '../records/hash.ts';
import { attemptFolder, FROZEN, LOCK, MARKER, RECORDS, type RunFolder } from './run-folder.ts';
import { verifiedSeal } from './seal.ts';

/** A campaign's files as they were read, with every record checked. */
export interface Ledger {
  run: RunFolder;
  frozen: FrozenCampaign;
  records: AttemptRecord[];
  checkpoint: Checkpoint;
  /** The seal that the next record follows. */
  seal: string;
  /** The attempt that has begun and has no record. */
  pending: Marker | undefined;
  /** The last record was appended, but its marker was not removed. */
  hasRedundantMarker: boolean;
}

/** What every ledger command gives. */
export interface LedgerStatus {
  next_iteration: number;
  best_metric: number;
  config_sha256: string;
  remaining_iterations: number;
}

export const statusOf = ({ frozen, checkpoint }: Pick<Ledger, 'frozen' | 'checkpoint'>): LedgerStatus => ({
  next_iteration: checkpoint.attempts + 1,
  best_metric: checkpoint.best,
  config_sha256: frozen.config_sha256,
  remaining_iterations: frozen.config.max_iterations - checkpoint.attempts,
});

/** A copy of each record, which also shows when whole lines were cut from the end of the ledger. */
export const receiptPath = (run: RunFolder, iteration: number): string =>
  run.path(attemptFolder(iteration), 'record.json');

export async function withLedger<Result>(
  run: RunFolder,
  work: (ledger: Ledger, lock: LedgerLock) => Promise<Result>,
): Promise<Result> {
  const lock = lockCampaign(run);
  try {
    return await work(readLedger(run), lock);
  } finally {
    lock.release();
  }
}

export function lockCampaign(run: RunFolder): LedgerLock {
  if (run.disk.size(run.path(FROZEN)) === undefined) {
    refuse(
      `${run.path()} has no ${FROZEN}, so it is not a checkpointed campaign. Start one with "campaign optimize init", in a new folder if this one holds an earlier run.`,
    );
  }
  return run.disk.lock(run.path(LOCK));
}

/** The caller holds the lock. */
export function readLedger(run: RunFolder): Ledger {
  const { entry: frozen, seal: firstSeal } = unseal(frozenSchema, readRequired(run, FROZEN), '', run.path(FROZEN));
  const lines = readRequired(run, RECORDS).split('\n');
  const placeOf = (line: number): string => `${run.path(RECORDS)}, line ${line},`;
  if (lines.pop() !== '') refuse(corrupt(placeOf(lines.length + 1))('it is a partial line'));
  const records: AttemptRecord[] = [];
  let checkpoint = firstCheckpoint(frozen);
  let seal = firstSeal;
  for (const line of lines) {
    const place = placeOf(records.length + 1);
    const next = unseal(recordSchema, line, seal, place);
    const fault = transitionFault(frozen.config, checkpoint, next.entry);
    if (fault) refuse(corrupt(place)(fault));
    records.push(next.entry);
    checkpoint = nextCheckpoint(checkpoint, next.entry);
    seal = next.seal;
  }
  const marker = readMarker(run);
  const hasRedundantMarker = marker !== undefined && digest(marker) === records.at(-1)?.marker_sha256;
  const pending = hasRedundantMarker ? undefined : marker;
  if (pending && (pending.follows !== seal || pending.iteration !== records.length + 1)) {
    refuse(corrupt(run.path(MARKER))('it matches neither the last record nor the next iteration'));
  }
  const unrecorded = receiptPath(run, records.length + (pending ? 2 : 1));
  if (run.disk.exists(unrecorded)) refuse(corrupt(run.path(RECORDS))(`it lacks the attempt in ${unrecorded}`));
  return { run, frozen, records, checkpoint, seal, pending, hasRedundantMarker };
}

const corrupt = (place: string) => (cause: string) =>
  `${place} is corrupt evidence (${cause}), and was left as it is. Mend it from a backup, or start a new campaign.`;

const readRequired = (run: RunFolder, name: string): string =>
  run.disk.read(run.path(name)) ?? refuse(corrupt(run.path(name))('it is missing'));

function readMarker(run: RunFolder): Marker | undefined {
  if (!run.disk.exists(run.path(MARKER))) return undefined;
  return unseal(markerSchema, readRequired(run, MARKER), '', run.path(MARKER)).entry;
}

function unseal<Entry>(
  schema: z.ZodType<Entry>,
  text: string,
  follows: string,
  place: string,
): { entry: Entry; seal: string } {
  const blame = corrupt(place);
  const stored = parseJsonOrRefuse(text, blame) as { schema_version?: number } | null;
  const entry = checkOrRefuse(schema, upgraded(FORMATS.ledger, stored, stored?.schema_version, place), blame);
  return {
    entry,
    seal: verifiedSeal(stored as object, follows) ?? refuse(blame('it was changed after it was written')),
  };
}
