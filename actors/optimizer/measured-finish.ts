import { join } from 'node:path';
import type { SampleRequest } from '../../machines/optimizer/comparison.ts';
import type { Marker } from '../../machines/optimizer/ledger.ts';
import { listPaths, refuse } from '../../machines/optimizer/refusal.ts';
import { changedScopeFiles, type ScopeState, strayScopeFiles } from '../../machines/optimizer/source.ts';
import { type AttemptVerdict, conclude, rejected, type Submission } from '../../machines/optimizer/verdict.ts';
import type { LedgerLock } from '../ports/ledger-disk.ts';
import { digest, shortHash } from '../records/hash.ts';
import { type FinishStatus, pendingAttempt, recordAttempt } from './attempt.ts';
import { type Bench, runComparison, runGuard, type Site, takeSample } from './bench.ts';
import type { Ledger } from './ledger.ts';
import { inLogFolder } from './log-folder.ts';
import { pairedSites } from './paired-sites.ts';
import { keepPatch, moveScope, retainScope } from './retention.ts';
import { attemptFolder } from './run-folder.ts';
import { currentScope } from './source.ts';

/** Measures the pending attempt in the user's checkout, decides, restores unless it is kept, and records it. */
export async function finishByMeasuring(ledger: Ledger, bench: Bench, lock: LedgerLock): Promise<FinishStatus> {
  const marker = pendingAttempt(ledger);
  const now = await currentScope(ledger);
  lock.sign();
  const verdict = savedVerdict(ledger, marker, now) ?? (await reachVerdict(ledger, marker, bench));
  if (verdict.decision !== 'kept') restore(ledger, marker, verdict.candidate);
  return recordAttempt(ledger, verdict);
}

/** Puts the scope files back as they were at `begin`, and gives the path of the patch that keeps the change. */
export async function restoreAttempt(ledger: Ledger): Promise<string | null> {
  const marker = pendingAttempt(ledger);
  await currentScope(ledger);
  const { candidate, patch } = await retainCandidate(ledger, marker);
  restore(ledger, marker, candidate);
  return patch && ledger.run.path(patch);
}

function restore(ledger: Ledger, marker: Marker, candidate: ScopeState): void {
  moveScope(ledger, candidate, marker.scope);
  ledger.run.checkout.removeEmptyFolders(ledger.frozen.root, marker.missing_folders);
}

async function retainCandidate(ledger: Ledger, marker: Marker): Promise<Submission> {
  const candidate = retainScope(ledger);
  const logs = `${attemptFolder(marker.iteration)}/${shortHash(digest([marker, candidate]))}`;
  return { candidate, logs, patch: await keepPatch(ledger, marker.scope, candidate, `${logs}.patch`) };
}

const verdictPath = ({ run }: Ledger, marker: Marker): string =>
  run.path(attemptFolder(marker.iteration), `verdict-${shortHash(digest(marker))}.json`);

/** A verdict stands while the source is what it judged, or part of the way back from that. */
function savedVerdict(ledger: Ledger, marker: Marker, now: ScopeState): AttemptVerdict | undefined {
  const saved: AttemptVerdict | null = JSON.parse(ledger.run.disk.read(verdictPath(ledger, marker)) ?? 'null');
  if (!saved) return undefined;
  const states = saved.decision === 'kept' ? [saved.candidate] : [saved.candidate, marker.scope];
  return strayScopeFiles(ledger.frozen.config.scope_files, now, ...states).length === 0 ? saved : undefined;
}

async function reachVerdict(ledger: Ledger, marker: Marker, bench: Bench): Promise<AttemptVerdict> {
  const { run, frozen } = ledger;
  const submission = await retainCandidate(ledger, marker);
  const { candidate, logs } = submission;
  const copies = run.path(attemptFolder(marker.iteration), 'copies');
  const pairedSite = pairedSites(ledger, bench, { before: marker.scope, after: candidate, copies, logs });
  try {
    return await inLogFolder(bench, run.path(logs), async () => {
      const verdict = await measure(ledger, bench, submission, pairedSite);
      const changed = changedScopeFiles(frozen.config.scope_files, candidate, await currentScope(ledger));
      if (changed.length > 0) stayPending(`${listPaths(changed)} changed while it was measured`);
      run.disk.writeDurably(verdictPath(ledger, marker), JSON.stringify(verdict));
      return verdict;
    });
  } finally {
    run.disk.remove(copies);
  }
}

async function measure(
  ledger: Ledger,
  bench: Bench,
  submission: Submission,
  pairedSite: (subject: string) => Site,
): Promise<AttemptVerdict> {
  const { root, config } = ledger.frozen;
  const { best, noise } = ledger.checkpoint;
  const folder = ledger.run.path(submission.logs);
  const inCheckout: Site = async () => ({ cwd: root });
  const sample = async ({ subject, paired }: SampleRequest, sampleFolder: string): Promise<number> => {
    const taken = await takeSample(bench, sampleFolder, config.metric_cmd, paired ? pairedSite(subject) : inCheckout);
    return 'value' in taken ? taken.value : stayPending(taken.failure);
  };
  const guardFailure = await runGuard(bench, join(folder, 'guard'), config.guard_cmd, inCheckout);
  if (guardFailure || !submission.patch) {
    const metric = await sample({ subject: 'candidate', paired: false }, join(folder, '001-candidate'));
    const facts = { ...submission, noise, samples: 1 };
    return guardFailure
      ? rejected({ metric, guard: 'fail', decision: 'reverted' }, { ...facts, reason: `${guardFailure}.` })
      : rejected(
          { metric, guard: 'pass', decision: 'inconclusive' },
          { ...facts, reason: 'No scope file was changed.' },
        );
  }
  const comparison = await runComparison({
    question: { objective: config, best, noise, candidates: ['candidate'] },
    folder,
    sample,
  });
  return conclude(comparison ?? stayPending('the metric failed'), best, submission);
}

const stayPending = (cause: string): never =>
  refuse(
    `There is no result, and the attempt stays pending: ${cause}. Mend that and finish again, or give the change up with "campaign optimize restore".`,
  );
