import {
  type AttemptOutcome,
  type AttemptRecord,
  type Marker,
  nextCheckpoint,
  transitionFault,
} from '../../machines/optimizer/ledger.ts';
import { listPaths, refuse } from '../../machines/optimizer/refusal.ts';
import { changedScopeFiles, type ScopeState } from '../../machines/optimizer/source.ts';
import type { AttemptVerdict } from '../../machines/optimizer/verdict.ts';
import { digest } from '../records/hash.ts';
import { type Ledger, type LedgerStatus, receiptPath, statusOf } from './ledger.ts';
import { retainScope } from './retention.ts';
import { MARKER, RECORDS } from './run-folder.ts';
import { sealed, sealedText } from './seal.ts';
import { assertAtCheckpoint, currentScope } from './source.ts';

const MUST_RESTORE = 'An attempt that is not kept must be restored first; "campaign optimize restore" does that.';

export type FinishStatus = LedgerStatus & Pick<AttemptRecord, 'decision'> & { record: AttemptRecord };

export async function beginAttempt(ledger: Ledger, hypothesis: string, by: Marker['by']): Promise<LedgerStatus> {
  const { run, frozen, checkpoint } = ledger;
  assertNoMarker(ledger);
  assertBudgetLeft(ledger);
  await assertAtCheckpoint(ledger, 'Put that back, and edit only after "begin".');
  const marker: Marker = {
    iteration: checkpoint.attempts + 1,
    hypothesis,
    by,
    started_at: run.clock.now(),
    follows: ledger.seal,
    scope: retainScope(ledger),
    missing_folders: run.checkout.missingFolders(frozen.root, frozen.config.scope_files),
  };
  run.disk.create(run.path(MARKER), sealedText(marker));
  return statusOf(ledger);
}

/** The only writer of records. The marker goes last, so that a crash leaves the attempt either pending or recorded. */
export async function recordAttempt(
  ledger: Ledger,
  verdict: AttemptOutcome & Partial<AttemptVerdict>,
): Promise<FinishStatus> {
  const { run, frozen, checkpoint } = ledger;
  const marker = pendingAttempt(ledger);
  const { metric, guard, decision, measurement } = verdict;
  const record: AttemptRecord = {
    iteration: marker.iteration,
    hypothesis: verdict.hypothesis ?? marker.hypothesis,
    metric_before: checkpoint.best,
    metric_after: metric,
    delta: metric - checkpoint.best,
    guard,
    decision,
    rollback_evidence:
      decision === 'kept'
        ? 'None needed: the change was kept.'
        : `The source was verified to be that of checkpoint ${ledger.seal}.`,
    marker_sha256: digest(marker),
    measurement,
  };
  const fault = transitionFault(frozen.config, checkpoint, record);
  if (fault) refuse(`Iteration ${marker.iteration} cannot be recorded as ${decision}: ${fault}.`);
  if (decision === 'kept') record.scope = await keptScope(ledger, verdict.candidate);
  else await assertAtCheckpoint(ledger, MUST_RESTORE);
  const line = `${JSON.stringify(sealed(record, ledger.seal))}\n`;
  run.disk.append(run.path(RECORDS), line);
  run.disk.write(receiptPath(run, record.iteration), line);
  run.disk.removeDurably(run.path(MARKER));
  return { ...statusOf({ frozen, checkpoint: nextCheckpoint(checkpoint, record) }), decision, record };
}

/** Verifies a campaign between attempts, and completes a `finish` that was cut off after its append. */
export async function reconcile(ledger: Ledger): Promise<void> {
  assertNoMarker({ ...ledger, hasRedundantMarker: false });
  await assertAtCheckpoint(ledger);
  if (ledger.hasRedundantMarker) ledger.run.disk.removeDurably(ledger.run.path(MARKER));
}

export async function assertSettled(ledger: Ledger): Promise<void> {
  assertNoMarker(ledger);
  await assertAtCheckpoint(ledger);
}

export function pendingAttempt(ledger: Ledger): Marker {
  if (ledger.pending) return ledger.pending;
  assertNoMarker(ledger);
  return refuse('No attempt is pending. Start one with "campaign optimize begin".');
}

export function assertBudgetLeft(ledger: Ledger): void {
  if (statusOf(ledger).remaining_iterations > 0) return;
  refuse(
    `The budget of ${ledger.frozen.config.max_iterations} iterations is exhausted, and it never resets. Go on with "campaign optimize validate" and "complete".`,
  );
}

async function keptScope(ledger: Ledger, measured: ScopeState | undefined): Promise<ScopeState> {
  const scope = await currentScope(ledger);
  const changed = changedScopeFiles(ledger.frozen.config.scope_files, measured ?? scope, scope);
  if (changed.length > 0) refuse(`${listPaths(changed)} changed after it was measured, so the attempt stays pending.`);
  return scope;
}

function assertNoMarker({ pending, hasRedundantMarker, checkpoint }: Ledger): void {
  if (hasRedundantMarker) {
    refuse(
      `Iteration ${checkpoint.attempts} is recorded, but its ${MARKER} remains. "campaign optimize resume" verifies and removes it.`,
    );
  }
  if (!pending) return;
  const fix =
    pending.by === 'fleet'
      ? 'Go on with "campaign optimize run".'
      : 'Complete or revert that attempt, then record it with "campaign optimize finish".';
  refuse(`Iteration ${pending.iteration} (${JSON.stringify(pending.hypothesis)}) is pending and has no record. ${fix}`);
}
