import { join } from 'node:path';
import type { SampleRequest } from '../../machines/optimizer/comparison.ts';
import type { Marker } from '../../machines/optimizer/ledger.ts';
import { listPaths, refuse } from '../../machines/optimizer/refusal.ts';
import { changedScopeFiles, type ScopeState, strayScopeFiles } from '../../machines/optimizer/source.ts';
import { conclude, rejected, type Verdict } from '../../machines/optimizer/verdict.ts';
import type { LedgerLock } from '../ports/ledger-disk.ts';
import { type FinishStatus, pendingAttempt, recordAttempt } from './attempt.ts';
import { type Bench, runComparison, runGuard, type Site, takeSample } from './bench.ts';
import type { Ledger } from './ledger.ts';
import { pairedSites } from './paired-sites.ts';
import { keepPatch, moveScope, retainScope } from './retention.ts';
import { attemptFolder } from './run-folder.ts';
import { digest } from './seal.ts';
import { currentScope } from './source.ts';
import { inTrialFolder, trialName } from './trial-folder.ts';

interface SavedVerdict {
  marker: string;
  candidate: ScopeState;
  verdict: Verdict;
}

/** Measures the pending attempt in the user's checkout, decides, restores unless it is kept, and records it. */
export async function finishByMeasuring(ledger: Ledger, bench: Bench, lock: LedgerLock): Promise<FinishStatus> {
  const marker = pendingAttempt(ledger);
  const now = await currentScope(ledger);
  lock.sign();
  const { candidate, verdict } = savedVerdict(ledger, marker, now) ?? (await reachVerdict(ledger, marker, bench));
  if (verdict.decision !== 'kept') restore(ledger, marker, candidate);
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

async function retainCandidate(
  ledger: Ledger,
  marker: Marker,
): Promise<{ candidate: ScopeState; logs: string; patch: string | null }> {
  const candidate = retainScope(ledger);
  const logs = `${attemptFolder(marker.iteration)}/${trialName(digest([marker, candidate]))}`;
  return { candidate, logs, patch: await keepPatch(ledger, marker.scope, candidate, `${logs}.patch`) };
}

const verdictPath = ({ run }: Ledger, marker: Marker): string =>
  run.path(attemptFolder(marker.iteration), 'verdict.json');

/** A verdict stands while the source is what it judged, or part of the way back from that. */
function savedVerdict(ledger: Ledger, marker: Marker, now: ScopeState): SavedVerdict | undefined {
  const saved: SavedVerdict | null = JSON.parse(ledger.run.disk.read(verdictPath(ledger, marker)) ?? 'null');
  if (saved?.marker !== digest(marker)) return undefined;
  const states = saved.verdict.decision === 'kept' ? [saved.candidate] : [saved.candidate, marker.scope];
  return strayScopeFiles(ledger.frozen.config.scope_files, now, ...states).length === 0 ? saved : undefined;
}

async function reachVerdict(ledger: Ledger, marker: Marker, bench: Bench): Promise<SavedVerdict> {
  const { run, frozen } = ledger;
  const { candidate, logs, patch } = await retainCandidate(ledger, marker);
  const copies = run.path(attemptFolder(marker.iteration), 'copies');
  try {
    const verdict = await inTrialFolder(bench, run.path(logs), async () => {
      const found = await measure(
        ledger,
        bench,
        { logs, patch },
        pairedSites(ledger, bench, { before: marker.scope, after: candidate, copies, logs }),
      );
      const changed = changedScopeFiles(frozen.config.scope_files, candidate, await currentScope(ledger));
      return changed.length === 0 ? found : stayPending(`${listPaths(changed)} changed while it was measured`);
    });
    const saved = { marker: digest(marker), candidate, verdict };
    run.disk.writeDurably(verdictPath(ledger, marker), JSON.stringify(saved));
    return saved;
  } finally {
    run.disk.remove(copies);
  }
}

async function measure(
  ledger: Ledger,
  bench: Bench,
  evidence: { logs: string; patch: string | null },
  pairedSite: (subject: string) => Site,
): Promise<Verdict> {
  const { root, config } = ledger.frozen;
  const { best, noise } = ledger.checkpoint;
  const folder = ledger.run.path(evidence.logs);
  const inCheckout: Site = async () => ({ cwd: root });
  const sample = async ({ subject, paired }: SampleRequest, sampleFolder: string): Promise<number> => {
    const taken = await takeSample(bench, sampleFolder, config.metric_cmd, paired ? pairedSite(subject) : inCheckout);
    return 'value' in taken ? taken.value : stayPending(taken.failure);
  };
  const guardFailure = await runGuard(bench, join(folder, 'guard'), config.guard_cmd, inCheckout);
  if (guardFailure || !evidence.patch) {
    const metric = await sample({ subject: 'candidate', paired: false }, join(folder, '001-candidate'));
    const facts = { ...evidence, noise, samples: 1 };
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
  const verdict = conclude(comparison ?? stayPending('the metric failed'), best, evidence);
  if (verdict.decision !== 'kept' && verdict.measurement.interval && config.metric_cmd.includes(root)) {
    verdict.measurement.reason += ` metric_cmd names ${root}: if it reads the source from there, both sides measured the change.`;
  }
  return verdict;
}

const stayPending = (cause: string): never =>
  refuse(
    `There is no result, and the attempt stays pending: ${cause}. Mend that and finish again, or give the change up with "campaign optimize restore".`,
  );
