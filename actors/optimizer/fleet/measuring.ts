import { relative } from 'node:path';
import { BASELINE } from '../../../machines/optimizer/comparison.ts';
import { refuse } from '../../../machines/optimizer/refusal.ts';
import { type AttemptVerdict, conclude, rejected } from '../../../machines/optimizer/verdict.ts';
import { isGreen } from '../../../machines/round/ranking.ts';
import type { UnitResult } from '../../../machines/round/result.ts';
import type { RoundSpec } from '../../../machines/round/spec.ts';
import type { EffectScope } from '../../host/effects.ts';
import type { Trial, TrialResult } from '../../ports/worker.ts';
import { pendingAttempt } from '../attempt.ts';
import { runComparison, type Sample, sampleOf } from '../bench.ts';
import { startOverAfterRefusal } from '../log-folder.ts';
import { keepPatch } from '../retention.ts';
import { attemptFolder } from '../run-folder.ts';
import type { Fleet, OptimizeTask } from './fleet.ts';
import { distinctCandidates, hypothesisOf } from './proposals.ts';
import { retainCandidate } from './trees.ts';

/** Compares the candidates that passed the guard, and keeps the best one's patch. */
export async function measureCandidates(
  fleet: Fleet,
  spec: RoundSpec<OptimizeTask>,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<AttemptVerdict> {
  const ledger = fleet.ledger();
  const { config } = ledger.frozen;
  const { best } = ledger.checkpoint;
  const { iteration, tree: input, noise } = spec.task;
  const before = pendingAttempt(ledger).scope;
  const trees = new Map(
    distinctCandidates(ranking.filter(isGreen)).map(({ unit, candidate }) => [unit, candidate as string]),
  );
  const folder = `${spec.key}/samples`;
  const logs = relative(ledger.run.path(), fleet.evidence.pathOf(spec.key));
  let samples = 0;

  const comparison = await startOverAfterRefusal(ledger.run.disk, fleet.evidence.pathOf(folder), () =>
    runComparison({
      question: { objective: config, best, noise, candidates: [...trees.keys()] },
      folder,
      async sample({ subject }, key) {
        const sample = await sampleTree(
          fleet,
          config.metric_cmd,
          { key, input, tree: trees.get(subject) ?? input },
          scope,
        );
        if (subject === BASELINE && 'failure' in sample)
          refuse(`The attempt stays pending: on the baseline, ${sample.failure}.`);
        const value = 'value' in sample ? sample.value : null;
        fleet.effects.announce({ type: 'sample.taken', iteration, subject, value });
        samples++;
        return value;
      },
    }),
  );
  if (!comparison) {
    // The source is still that of the checkpoint, so its metric is the best one.
    const outcome = { metric: best, guard: trees.size > 0 ? 'pass' : 'fail', decision: 'failed' } as const;
    return rejected(outcome, { candidate: before, logs, patch: null, noise, samples, reason: whyNone(ranking) });
  }
  const candidate = await retainCandidate(fleet.vault, ledger, trees.get(comparison.winner) as string, before);
  const patch = await keepPatch(
    ledger,
    before,
    candidate,
    `${attemptFolder(iteration)}/unit-${comparison.winner}.patch`,
  );
  return {
    ...conclude(comparison, best, { candidate, logs, patch }),
    hypothesis: hypothesisOf(fleet.evidence, spec.key, comparison.winner),
  };
}

/** Every sample gets the same workspace, cleaned: no side gains from its place, and no run can leave the next an answer. */
export async function sampleTree(
  { worker, evidence, timeoutMs }: Fleet,
  command: string,
  trial: Pick<Trial, 'key' | 'input' | 'tree' | 'explains'>,
  scope: EffectScope,
): Promise<Sample & Pick<TrialResult, 'withheld' | 'ms'>> {
  const checks = [{ command, timeoutMs, expect: {}, holdouts: [] }];
  await scope.mayLaunch();
  const run = await worker.runChecks({ ...trial, checks, without: [], bench: 'sample' }, scope.signal);
  return { ...sampleOf(run, evidence.pathOf(trial.key)), withheld: run.withheld, ms: run.ms };
}

function whyNone(ranking: readonly UnitResult[]): string {
  if (ranking.some(isGreen)) return 'The metric failed on every candidate that passed the guard.';
  const statuses = [...new Set(ranking.map(({ status }) => status))];
  const counts = statuses.map((status) => `${ranking.filter((result) => result.status === status).length} ${status}`);
  return `No candidate passed the guard (${counts.join(', ')}).`;
}
