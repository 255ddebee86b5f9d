import { globsFromTop } from '../../machines/commander/folder.ts';
import type { Phase } from '../../machines/commander/plan.ts';
import type { Vault } from '../ports/vault.ts';
import type { Check } from '../ports/worker.ts';
import { heldOutFolders } from '../proving/checks.ts';
import { type Guide, readGuides } from '../records/guides.ts';
import type { Contract, FrozenPlan, Records } from '../records/records.ts';
import type { HeadRunner } from './head-runs.ts';

/** From the base, so that no winner can rewrite what later agents are told. */
export const guidesFor = (vault: Vault, frozen: FrozenPlan, phases: Phase[]): Promise<Guide[]> =>
  readGuides(vault, frozen.base.tree, {
    folder: frozen.plan.folder,
    owns: phases.flatMap(({ owns, harness }) => globsFromTop(frozen.plan, [...owns, ...harness])),
    without: heldOutFolders(frozen),
  });

/** The part of a contract that only prompts use. The checks have run at the head already, so their times cost nothing. */
export async function briefingOf(
  { vault, records, atHead }: { vault: Vault; records: Records; atHead: HeadRunner },
  frozen: FrozenPlan,
  phases: Phase[],
  checks: Check[],
): Promise<Pick<Contract, 'guidesRef' | 'tookMs'>> {
  const guides = await guidesFor(vault, frozen, phases);
  const times = checks.map(async (check) => [check.command, (await atHead.run({ ...check, expect: {} })).ms]);
  return {
    ...(guides.length > 0 && { guidesRef: records.put('guides', guides) }),
    tookMs: Object.fromEntries(await Promise.all(times)),
  };
}
