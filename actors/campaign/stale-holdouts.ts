import type { CommanderContext } from '../../machines/commander/context.ts';
import type { Vault } from '../ports/vault.ts';
import type { Records } from '../records/records.ts';

/** Held-out tests are frozen, so a user who has mended one would otherwise pay fleets to pass the old one. */
export async function staleHoldoutNotes(
  vault: Pick<Vault, 'importHoldout'>,
  records: Records,
  context: CommanderContext | undefined,
): Promise<string[]> {
  if (!context?.plan || context.isSequel) return [];
  const { plan, holdouts, base } = records.get('plan', context.plan.ref);
  const notes: string[] = [];
  for (const { id, holdout } of plan.phases.slice(context.phaseIndex)) {
    // A folder that is gone has nothing newer.
    const now = holdout && (await vault.importHoldout(holdout, base.tree).catch(() => undefined));
    if (now && now.overlay !== holdouts[id]?.overlay)
      notes.push(
        `The held-out tests of ${id} have changed in ${holdout}, and the campaign still scores with the old ones. ` +
          'To take the new ones, change any key of the plan, such as a limit, and run the plan again.',
      );
  }
  return notes;
}
