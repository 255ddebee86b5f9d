import type { Head } from '../../machines/commander/context.ts';
import { CampaignError } from '../../machines/errors.ts';
import { requireGreenBase } from '../commander/baselines.ts';
import { type HeadRunner, runnerAt } from '../commander/head-runs.ts';
import type { CommanderTools } from '../commander/tools.ts';
import type { EffectScope } from '../host/effects.ts';
import { heldOutFolders } from '../proving/checks.ts';
import type { FrozenPlan } from '../records/records.ts';

// An edit and a rebase are checked before anything of them is stored, so a refusal leaves the campaign as it was.

export type GatingTools = Pick<
  CommanderTools,
  'evidence' | 'vault' | 'checker' | 'outcomes' | 'repository' | 'settings'
>;

/** No saved run knows of these test runs, so those of a try that was killed or refused are ended here. A stop gives nothing. */
export async function checkUnstored<Result>(
  endJobs: () => Promise<void>,
  signal: AbortSignal,
  check: () => Promise<Result>,
): Promise<Result | undefined> {
  await endJobs();
  try {
    return await check();
  } catch (error) {
    await endJobs();
    if (signal.aborted) return undefined;
    throw error;
  }
}

/** Gates a head as a fresh plan's base is gated. `reword` tells a refusal's reader which commit that is. */
export async function gateHead(
  tools: GatingTools,
  frozen: FrozenPlan,
  head: Head,
  scope: EffectScope,
  reword: (refusal: string) => string,
): Promise<{ atHead: HeadRunner; warnings: string[] }> {
  const atHead = runnerAt(tools, head, heldOutFolders(frozen), scope);
  const { warning } = await requireGreenBase(atHead, tools).catch((error) => {
    throw error instanceof CampaignError && error.isRefusal
      ? new CampaignError(error.code, reword(error.message))
      : error;
  });
  return { atHead, warnings: warning ? [warning] : [] };
}
