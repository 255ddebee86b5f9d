import { nanoid } from 'nanoid';
import pLimit from 'p-limit';
import type { Head } from '../../machines/commander/context.ts';
import { allOpenings } from '../../machines/commander/openings.ts';
import { CampaignError } from '../../machines/errors.ts';
import type { EffectScope } from '../host/effects.ts';
import { SETUP_FAILED, type Worker } from '../ports/worker.ts';
import { lastLines } from '../prompts/markdown.ts';
import { gateCheck, heldOutFolders, NOTHING } from '../proving/checks.ts';
import { digest } from '../records/hash.ts';
import type { FrozenPlan } from '../records/records.ts';
import type { CampaignExtras, Settings } from '../records/settings.ts';
import { noLongerGreen } from './baselines.ts';
import type { CommanderTools } from './tools.ts';

const REHEARSED_FILE = '.campaign-rehearsal';

/**
 * A gate builds each champion anew when `setup` leaves more than installed packages, and that `setup` has no credentials.
 * So it is tried once before anything is paid, on the base with one empty file more.
 */
export async function rehearseSetup(
  { checker, vault }: Pick<CommanderTools, 'checker' | 'vault'>,
  { tree: input, gateKey }: Head,
  without: string[],
  scope: EffectScope,
): Promise<void> {
  const tree = await vault.amend(input, { [REHEARSED_FILE]: { bytes: new Uint8Array(), executable: false } });
  const checks = [{ ...NOTHING, ownBuild: true }];
  const { reason, output } = await checker.run({ key: `${gateKey}/rehearsal`, input, tree, without, checks }, scope);
  if (reason !== SETUP_FAILED) return;
  throw new CampaignError(
    'RED_BASELINE',
    `The setup command builds, so it has to run again on each winner, and there it would fail.\n${lastLines(output.stdout, 3000)}\n` +
      'Or move the build from "setup" into the gate and the fitness.',
  );
}

/** All that decides what confined jobs get. */
export const sandboxOf = ({ choices, project }: Settings): string | undefined =>
  choices.sandbox ? digest(allOpenings(project.sandbox, choices.open)) : undefined;

/** A worker that scores nothing until the gate has been green at the head in the sandbox as it is now. */
export function provingSandbox(worker: Worker, extras: CampaignExtras, head: Head, frozen: FrozenPlan): Worker {
  const inTurn = pLimit(1);
  const wanted = sandboxOf(extras.settings);
  async function prove(signal: AbortSignal): Promise<void> {
    if (extras.provenSandbox === wanted) return;
    const { tree, gateKey, checkpoints } = head;
    const [key, checks] = [`${gateKey}/again-${nanoid(8)}`, [gateCheck(frozen.plan)]];
    const run = await worker.runChecks(
      { key, input: tree, tree, without: heldOutFolders(frozen), checkpoints, checks, explains: 'fully' },
      signal,
    );
    if (run.status !== 'GREEN') throw noLongerGreen(head, run);
    extras.provenSandbox = wanted;
  }
  if (wanted === undefined || extras.provenSandbox === wanted) return worker;
  return {
    ...worker,
    async runChecks(trial, signal) {
      await inTurn(prove, signal);
      return worker.runChecks(trial, signal);
    },
  };
}
