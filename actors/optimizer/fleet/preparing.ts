import { join } from 'node:path';
import { refuse } from '../../../machines/optimizer/refusal.ts';
import { isGreen } from '../../../machines/round/ranking.ts';
import { STANDARD_MODELS } from '../../../machines/round/roster.ts';
import type { RoundSpec } from '../../../machines/round/spec.ts';
import { expectationFrom } from '../../campaign/contracts.ts';
import { shortHash } from '../../hash.ts';
import type { EffectScope } from '../../host/effects.ts';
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

const namesFolder = (command: string, folder: string): boolean =>
  command
    .split(folder)
    .slice(1)
    .some((rest) => !/^[\w.-]/.test(rest));

/** Proves that the commands work in a workspace and that the backend answers, before a fleet is paid. */
export async function prepareRound(fleet: Fleet, scope: EffectScope): Promise<RoundSpec<OptimizeTask>> {
  const ledger = fleet.ledger();
  const iteration = ledger.checkpoint.attempts + 1;
  const tree = await importCheckout(fleet, ledger);
  const baseline = await tryBaseline(fleet, ledger, tree, scope);
  await fleet.backends.confirm({ role: 'unit', model: STANDARD_MODELS.lead.model }, scope);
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
  { frozen: { config }, checkpoint }: Ledger,
  tree: string,
  scope: EffectScope,
): Promise<Pick<OptimizeTask, 'expect' | 'noise'>> {
  const key = `${attemptFolder(checkpoint.attempts + 1)}/baseline-${shortHash(tree)}`;
  const folder = join(fleet.state, key);
  return startOverAfterRefusal(fleet.files, folder, async () => {
    const guard = await fleet.checker(
      { key, tree, input: tree, without: [], checks: [guardCheck(fleet, config, {})] },
      scope,
    );
    if (!isGreen(guard)) decline(`guard_cmd is not green: ${guard.reason} (see ${guard.job.stdoutPath})`);
    const sample = await sampleTree(fleet, config.metric_cmd, { input: tree, tree }, join(folder, 'metric'), scope);
    if ('failure' in sample) decline(sample.failure);
    // A number that does not repeat here cannot be compared with a candidate's, whatever it did in the checkout.
    return {
      expect: expectationFrom(guard.tally),
      noise: sample.value === checkpoint.best ? checkpoint.noise : 'noisy',
    };
  });
}

function decline(cause: string): never {
  return refuse(
    `No fleet was started. In a clean copy of the tracked files, ${cause}. If the commands need ignored files, such as installed packages or a build, give --setup a command that makes them. The sandbox hides the checkout, the run folder and /tmp from them.`,
  );
}
