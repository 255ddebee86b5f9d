import { type KeptCandidate, type KeptWork, type LeftPhase, squadsOf } from '../../machines/commander/kept-work.ts';
import type { KeepingInput, KeptPhases } from '../../machines/commander/protocol.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import type { Candidate } from '../../machines/proving/work.ts';
import { commanderFolder } from '../../machines/state-folder.ts';
import type { SquadOutcome } from '../../machines/supervisor/progress.ts';
import type { EffectScope } from '../host/effects.ts';
import { rankingKey, readRanking } from '../records/evidence.ts';
import { packetOf } from '../records/packet.ts';
import { stepsOf } from '../records/steps.ts';
import { closeOpenRound } from './open-rounds.ts';
import type { KeepingTools } from './tools.ts';

/** Lists all that was paid for in the phase that an edit interrupted, for when that phase opens again. */
export async function keepWork(
  tools: KeepingTools,
  { leftRef, planRef, index, kept }: KeepingInput,
  scope: EffectScope,
): Promise<KeptPhases> {
  if (!leftRef) return kept;
  const { records, evidence } = tools;
  const left = records.get('left', leftRef);
  const { id, contractRef } = left.barrier.phase;
  const rounds = [left, ...left.running].flatMap(({ open }) => (open && 'round' in open ? open.round : []));
  await Promise.all(rounds.filter(({ spec }) => !isReview(spec)).map((round) => closeOpenRound(tools, round, scope)));

  const before = packetOf(records, contractRef, { generation: 0 }).plan.phases.map((phase) => phase.id);
  const after = records.get('plan', planRef).plan.phases.map((phase) => phase.id);
  const next = after[index];
  const isRenamed = id !== null && next !== undefined && !after.includes(id) && !before.includes(next);
  const ids = isRenamed ? [id, next] : [id];
  const serial = 1 + Math.max(0, ...ids.flatMap((each) => stepsOf(evidence, each)).map((step) => step.serial));
  const reference = records.put('kept', { ...workIn(tools, left, kept[commanderFolder(id)]), serial });
  return { ...kept, ...Object.fromEntries(ids.map((each) => [commanderFolder(each), reference])) };
}

/** `unscoredRef` is the work of an earlier edit, if that has yet to be scored again. */
function workIn(
  { records, evidence }: KeepingTools,
  { barrier, headTree, open, running }: LeftPhase,
  unscoredRef: string | undefined,
): Omit<KeptWork, 'serial'> {
  const { id, contractRef, needsHarness } = barrier.phase;
  const earlierRef = unscoredRef ?? barrier.keptRef;
  const earlier = earlierRef ? records.get('kept', earlierRef) : undefined;
  const rounds = stepsOf(evidence, id).filter(
    ({ key }) => !earlier?.rounds.includes(key) && evidence.size(rankingKey(key)) !== undefined,
  );
  const frozenIn = (...kinds: string[]): KeptCandidate[] =>
    rounds
      .filter(({ name }) => kinds.includes(name))
      .flatMap(({ key: round, lineage }) =>
        readRanking(evidence, round).flatMap(({ candidate: tree, unit, wasCut }) =>
          tree ? { tree, contractRef, round, unit, lineage, wasCut } : [],
        ),
      );
  const settled = barrier.wave.finalists.flatMap(({ lineage, reportRef }): SquadOutcome[] => {
    if (!reportRef) return [];
    const { progress } = records.get('report', reportRef);
    const place = { lineage, generation: progress.rounds.at(-1)?.generation ?? 0 };
    return [{ status: 'complete', reason: '', cutBy: null, place, progress, reportRef }];
  });
  const squads = squadsOf(barrier.wave, running, settled);
  const asKept = ({ tree, round, unit }: Candidate, lineage?: string) => ({ tree, contractRef, round, unit, lineage });
  // A champion may be a candidate less some files, which no round lists.
  const champions = [{ lineage: undefined, progress: barrier.work }, ...squads].flatMap(({ lineage, progress }) =>
    progress.champion && progress.champion.tree !== headTree ? asKept(progress.champion, lineage) : [],
  );
  const { input } = records.get('contract', contractRef);
  const adopted = needsHarness && barrier.harness.candidates.find(({ tree }) => tree === input);
  const standing = unscoredRef && earlier ? earlier : { barrier, squads };
  return {
    barrier: { ...standing.barrier, ...(barrier.harness.candidates.length > 0 && { harness: barrier.harness }) },
    squads: standing.squads,
    open: open ?? (unscoredRef ? earlier?.open : undefined),
    code: [...champions, ...(earlier?.code ?? []), ...frozenIn('generate', 'repair', 'integrate')],
    harnesses: [...(earlier?.harnesses ?? []), ...frozenIn('harness').map((it) => ({ ...it, from: headTree }))],
    harness: adopted ? { ...asKept(adopted), from: headTree } : (earlier?.harness ?? null),
    rounds: [...(earlier?.rounds ?? []), ...rounds.map(({ key }) => key)],
  };
}
