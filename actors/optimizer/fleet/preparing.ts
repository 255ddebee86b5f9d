import { refuse } from '../../../machines/optimizer/refusal.ts';
import { isGreen } from '../../../machines/round/ranking.ts';
import type { RoundSpec } from '../../../machines/round/spec.ts';
import { expectationFrom } from '../../../machines/round/tally.ts';
import type { EffectScope } from '../../host/effects.ts';
import type { EvidenceFolder } from '../../records/evidence.ts';
import { shortHash } from '../../records/hash.ts';
import { promptKey } from '../../round/round-files.ts';
import { assertSettled } from '../attempt.ts';
import type { Ledger } from '../ledger.ts';
import { startOverAfterRefusal } from '../log-folder.ts';
import { attemptFolder } from '../run-folder.ts';
import { currentScope } from '../source.ts';
import { guardCheck } from './contest.ts';
import type { Fleet, OptimizeTask } from './fleet.ts';
import { sampleTree } from './measuring.ts';
import { importCheckout } from './trees.ts';

/** Refuses before anything is written. */
export async function assertFleetMayRun(ledger: Ledger): Promise<void> {
  const { root, config } = ledger.frozen;
  const rooted = (['metric_cmd', 'guard_cmd'] as const).find((key) => namesFolder(config[key], root));
  if (rooted) {
    refuse(
      `${rooted} names ${root}, so it could test the checkout in place of a candidate. Start a new campaign whose commands use relative paths.`,
    );
  }
  // A fleet's winner may be half applied, so its scope files are checked when the attempt goes on.
  if (ledger.pending?.by === 'fleet') await currentScope(ledger);
  else await assertSettled({ ...ledger, hasRedundantMarker: false });
}

export const hasCalledUnits = (evidence: EvidenceFolder, { checkpoint }: Ledger): boolean =>
  Array.from({ length: checkpoint.attempts + 1 }, (_, index) => promptKey(attemptFolder(index + 1))).some(
    (key) => evidence.size(key) !== undefined,
  );

const namesFolder = (command: string, folder: string): boolean =>
  command
    .split(folder)
    .slice(1)
    .some((rest) => !/^[\w.-]/.test(rest));

/** Proves that the commands work in a workspace, before a fleet is paid. */
export async function prepareRound(fleet: Fleet, scope: EffectScope): Promise<RoundSpec<OptimizeTask>> {
  const ledger = fleet.ledger();
  const iteration = ledger.checkpoint.attempts + 1;
  const tree = await importCheckout(fleet.vault, ledger);
  const baseline = await tryBaseline(fleet, ledger, tree, scope);
  return {
    key: attemptFolder(iteration),
    kind: 'generate',
    place: { generation: 0 },
    roster: 'fleet',
    clock: fleet.roundClock,
    medianRule: false,
    task: { iteration, tree, ...baseline },
  };
}

function tryBaseline(
  fleet: Fleet,
  { frozen: { config }, checkpoint, run }: Ledger,
  tree: string,
  scope: EffectScope,
): Promise<Pick<OptimizeTask, 'expect' | 'noise' | 'trial'>> {
  const key = `${attemptFolder(checkpoint.attempts + 1)}/baseline-${shortHash(tree)}`;
  return startOverAfterRefusal(run.disk, fleet.evidence.pathOf(key), async () => {
    const guard = await fleet.worker.runChecks(
      { key, tree, input: tree, without: [], checks: [guardCheck(fleet, config, {})], explains: 'fully' },
      scope.signal,
    );
    if (!isGreen(guard))
      decline(`guard_cmd is not green: ${guard.reason} (see ${fleet.evidence.pathOf(guard.log)})`, guard.withheld);
    const sample = await sampleTree(
      fleet,
      config.metric_cmd,
      { key: `${key}/metric`, input: tree, tree, explains: 'fully' },
      scope,
    );
    if ('failure' in sample) decline(sample.failure, sample.withheld);
    // A number that does not repeat here cannot be compared with a candidate's, whatever it did in the checkout.
    return {
      expect: expectationFrom(guard.tally),
      noise: sample.value === checkpoint.best ? checkpoint.noise : 'noisy',
      trial: { metric: sample.value, metricMs: sample.ms, guardMs: guard.ms },
    };
  });
}

function decline(cause: string, withheld?: string): never {
  return refuse(
    `No fleet was started. In a clean copy of the tracked files, ${cause}. If the commands need ignored files, such as installed packages or a build, give --setup a command that makes them.${withheld ? `\n${withheld}` : ''}`,
  );
}
