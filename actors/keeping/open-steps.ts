import type { OpenRound, OpenStep } from '../../machines/commander/kept-work.ts';
import { afterCodeRound } from '../../machines/proving/code-rounds.ts';
import { isUnsettled, withFindings } from '../../machines/proving/findings.ts';
import type { ReproducersInput, RulingInput } from '../../machines/proving/setup.ts';
import { championTree, crown, hasGreen, type Work } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import { type Progress, recordOf } from '../../machines/supervisor/progress.ts';
import type { SquadInput } from '../../machines/supervisor/setup.ts';
import type { EffectScope } from '../host/effects.ts';
import { runReproducers } from '../proving/reproducing.ts';
import { ruleOnFindings } from '../proving/rulings.ts';
import { readRanking } from '../records/evidence.ts';
import { diagnose, selectChampion, writeBrief } from '../supervisor/decisions.ts';
import { closeOpenRound } from './open-rounds.ts';
import { scoreAgain } from './scoring-again.ts';
import type { KeepingTools } from './tools.ts';

// A step that an edit interrupted is finished here if the work that it was about still stands. Its agents are adopted by
// their keys, so none is bought twice.

/** The round in which the kept candidates were scored again. Further steps take their folders and contract from it. */
export type Rescoring = Omit<RoundSpec, 'task'> & { contractRef: string };

export const nameOf = (open?: OpenStep): string | undefined =>
  open && ('round' in open ? open.round.spec.kind : open.effect);

/** What was under way for a champion: its review, the rulings on that, or its repair. */
export async function finishProving(
  tools: KeepingTools,
  { contractRef, ...spec }: Rescoring,
  open: OpenStep | undefined,
  work: Work,
  scope: EffectScope,
): Promise<Partial<Work>> {
  async function reproduce(round: string): Promise<Partial<Work>> {
    const input = { key: `${spec.key}-reproducers`, contractRef, place: spec.place, round };
    const known = { tree: championTree(work), known: work.findings };
    const { findings } = await runReproducers(tools, { ...input, ...known }, scope);
    const unmerged = work.findings.filter(({ state }) => state !== 'merged');
    return { refutation: round, findings: withFindings(unmerged, findings) };
  }
  if (!open) return {};
  if ('effect' in open) {
    if (open.effect === 'runReproducers') return reproduce((open.input as ReproducersInput).round);
    if (open.effect !== 'ruleOnFindings' || !work.findings.some(isUnsettled)) return {};
    const { findings, guidanceRef } = await ruleOnFindings(tools, open.input as RulingInput, scope);
    return { findings: withFindings(work.findings, findings), guidanceRef };
  }
  const { key: round, kind, task } = open.round.spec;
  if (task.type === 'refute')
    return (await closeOpenRound(tools, open.round, scope)).some(isGreen) ? reproduce(round) : {};
  // A champion that passes its gate again needs no repair of that.
  if (task.type !== 'code' || (kind === 'repair' && !work.findings.some(isUnsettled))) return {};
  const candidates = readRanking(tools.evidence, round).flatMap(({ candidate: tree, unit, wasCut }) =>
    tree ? { tree, contractRef: task.contractRef, round, unit, wasCut } : [],
  );
  if (candidates.length === 0) return {};
  const again = { ...spec, key: `${spec.key}-${kind}`, kind, task: { ...task, contractRef, gated: true } };
  const outcome = await scoreAgain(tools, again, candidates, scope);
  return kind === 'repair' || hasGreen(outcome) ? afterCodeRound(work, outcome) : {};
}

/** The comparison of finalists that all still pass. */
export async function finishJudging(
  tools: KeepingTools,
  open: OpenStep,
  progress: Progress,
  scope: EffectScope,
): Promise<Partial<Progress>> {
  const input =
    'effect' in open ? (open.input as SquadInput) : await afterComparing(tools, open.round, progress, scope);
  if (!input) return {};
  const { champion, ranked, override, integrationRef } = await selectChampion(tools, input, scope);
  return {
    ...crown(champion),
    rounds: input.progress.rounds,
    finalists: ranked,
    selection: { compared: true, override, wantsIntegration: integrationRef !== null },
    guidanceRef: integrationRef ?? progress.guidanceRef,
    step: 'integrate',
  };
}

async function afterComparing(
  tools: KeepingTools,
  open: OpenRound,
  progress: Progress,
  scope: EffectScope,
): Promise<SquadInput | undefined> {
  const { key, kind, place, task } = open.spec;
  const ranking = await closeOpenRound(tools, open, scope);
  if (!ranking.some(isGreen)) return undefined;
  const round = recordOf({ key, kind, ranking, refusedBy: null, oversized: [], waitedMs: 0, at: 0 }, place);
  const rounds = [...progress.rounds, round];
  return { key: `${key}-selection`, contractRef: task.contractRef, place, progress: { ...progress, rounds } };
}

/** What an SL was told, or was writing, for a fleet that is still needed. */
export async function finishBriefing(
  tools: KeepingTools,
  open: OpenStep | undefined,
  { recon }: Progress,
  scope: EffectScope,
): Promise<Partial<Progress>> {
  if (!open) return {};
  if ('round' in open) {
    if (open.round.spec.kind !== 'recon') return {};
    await closeOpenRound(tools, open.round, scope);
    return { recon: { round: open.round.spec.key }, guidanceRef: null };
  }
  if (open.effect === 'diagnose')
    return { guidanceRef: (await diagnose(tools, open.input as SquadInput, scope)).guidanceRef, isDiagnosed: true };
  if (open.effect !== 'writeBrief') return {};
  const { guidanceRef, wantsRecon } = await writeBrief(tools, open.input as SquadInput, scope);
  return { guidanceRef, recon: recon ?? (wantsRecon ? 'wanted' : null) };
}
