import { stillGreen } from '../../machines/commander/carried-work.ts';
import type { Barrier } from '../../machines/commander/context.ts';
import type { KeptWork } from '../../machines/commander/kept-work.ts';
import { finalistsOf } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { EffectScope } from '../host/effects.ts';
import { withHarness } from '../proving/adopted-harness.ts';
import { closeOpenRound } from './open-rounds.ts';
import type { Rescoring } from './open-steps.ts';
import { isSameObjective, scoreAgain } from './scoring-again.ts';
import type { KeepingTools } from './tools.ts';

/**
 * The adopted harness stays if it is still red on the input as a harness must be, and gives the contract. Otherwise, or for
 * another objective, the valid ones go to reviewers, and a fleet writes new ones only if there is none.
 */
export async function keepHarness(
  tools: KeepingTools,
  { contractRef, ...rescoring }: Rescoring,
  kept: KeptWork,
  scope: EffectScope,
): Promise<{ harness: Barrier['harness']; contractRef?: string }> {
  const { records, announce } = tools;
  const note = (message: string): void => announce({ type: 'campaign.noted', place: rescoring.place, message });
  const task = { type: 'harness', contractRef, objectionsRef: null } as const;
  const score = (name: string, candidates: KeptWork['harnesses']) =>
    scoreAgain(
      tools,
      { ...rescoring, key: `${rescoring.key}-${name}`, kind: 'harness', medianRule: false, task },
      candidates,
      scope,
    );
  const none = { candidates: [], reviewRound: null, objectionsRef: null, failures: 0 };

  const own = kept.harness && (await score('harness', [kept.harness]));
  const [adopted] = own ? finalistsOf(own) : [];
  if (kept.harness && adopted) {
    const harness = { ...none, candidates: [adopted] };
    const isUpheld = isSameObjective(records, kept.harness.contractRef, contractRef);
    note(isUpheld ? 'The harness is kept.' : 'The harness is kept if reviewers find that it tests the new objective.');
    return { harness, ...(isUpheld && { contractRef: withHarness(tools, contractRef, adopted).contractRef }) };
  }
  if (own) note(`The harness does not fit the edited plan. ${own.ranking[0]?.reason}`);
  const others = await score('harnesses', kept.harnesses);
  const { candidates, reviewRound, objectionsRef } = kept.barrier.harness;
  const standing = stillGreen(candidates, others);
  const isReviewed =
    !own &&
    standing.length > 0 &&
    standing.length === candidates.length &&
    isSameObjective(records, kept.barrier.phase.contractRef, contractRef);
  if (!isReviewed) return { harness: { ...none, candidates: objectionsRef ? [] : finalistsOf(others), objectionsRef } };
  const open = kept.open && 'round' in kept.open && kept.open.round.spec.task.type === 'vet-harness' && kept.open.round;
  const closed = open && (await closeOpenRound(tools, open, scope)).some(isGreen) ? open.spec.key : null;
  note('The tests that were written for the harness are kept.');
  return { harness: { ...none, candidates: standing, reviewRound: reviewRound ?? closed } };
}
