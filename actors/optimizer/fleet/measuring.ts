import { join, relative } from 'node:path';
import { BASELINE } from '../../../machines/optimizer/comparison.ts';
import { refuse } from '../../../machines/optimizer/refusal.ts';
import { type AttemptVerdict, conclude, rejected } from '../../../machines/optimizer/verdict.ts';
import { isGreen } from '../../../machines/round/ranking.ts';
import type { UnitResult } from '../../../machines/round/result.ts';
import type { RoundSpec } from '../../../machines/round/spec.ts';
import { seatInWorkspace } from '../../contests/workspace-seat.ts';
import type { EffectScope } from '../../host/effects.ts';
import { pendingAttempt } from '../attempt.ts';
import { runComparison, type Sample, takeSample } from '../bench.ts';
import { startOverAfterRefusal } from '../log-folder.ts';
import { keepPatch } from '../retention.ts';
import { attemptFolder } from '../run-folder.ts';
import type { Fleet, OptimizeTask } from './fleet.ts';
import { distinctCandidates, hypothesisOf } from './proposals.ts';
import { scopeOf } from './trees.ts';

const SAMPLE_LEASE = 'sample';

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
  const folder = join(fleet.state, spec.key, 'samples');
  const logs = relative(ledger.run.path(), join(fleet.state, spec.key));
  let samples = 0;

  const comparison = await startOverAfterRefusal(fleet.files, folder, () =>
    runComparison({
      question: { objective: config, best, noise, candidates: [...trees.keys()] },
      folder,
      async sample({ subject }, sampleFolder) {
        const sample = await sampleTree(
          fleet,
          config.metric_cmd,
          { input, tree: trees.get(subject) ?? input },
          sampleFolder,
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
  const candidate = scopeOf(fleet, trees.get(comparison.winner) as string, before);
  const patch = await keepPatch(
    ledger,
    before,
    candidate,
    `${attemptFolder(iteration)}/unit-${comparison.winner}.patch`,
  );
  return {
    ...conclude(comparison, best, { candidate, logs, patch }),
    hypothesis: hypothesisOf(fleet, spec.key, comparison.winner),
  };
}

/** Every sample gets the same workspace, cleaned: no side gains from its place, and no run can leave the next an answer. */
export function sampleTree(
  fleet: Fleet,
  command: string,
  trees: { input: string; tree: string },
  folder: string,
  scope: EffectScope,
): Promise<Sample> {
  const { signal } = scope;
  return takeSample({ ...fleet, signal }, folder, command, async () => {
    await scope.mayLaunch();
    const { cwd, confinement } = await seatInWorkspace(fleet, SAMPLE_LEASE, { ...trees, without: [] }, signal);
    return { cwd, confinement };
  });
}

function whyNone(ranking: readonly UnitResult[]): string {
  if (ranking.some(isGreen)) return 'The metric failed on every candidate that passed the guard.';
  const statuses = [...new Set(ranking.map(({ status }) => status))];
  const counts = statuses.map((status) => `${ranking.filter((result) => result.status === status).length} ${status}`);
  return `No candidate passed the guard (${counts.join(', ')}).`;
}
