import { stillGreen, withBestCandidate, withStandingChampion } from '../../machines/commander/carried-work.ts';
import type { Squad } from '../../machines/commander/wave.ts';
import { hasGreen } from '../../machines/proving/work.ts';
import { emptyFrontier } from '../../machines/succession/frontier.ts';
import { FRESH_PROGRESS, type Progress, recordOf } from '../../machines/supervisor/progress.ts';
import type { EffectScope } from '../host/effects.ts';
import { readFrontier, writeFrontier } from '../succession/frontier-files.ts';
import { type Arms, armOf } from '../succession/succession-actor.ts';
import { finishBriefing, finishJudging, finishProving, nameOf, type Rescoring } from './open-steps.ts';
import type { ScoredSquad } from './scored-squads.ts';
import type { KeepingTools } from './tools.ts';

/** The squad at the latest step that its work still earns. */
export async function carrySquad(
  tools: KeepingTools,
  scored: ScoredSquad,
  serial: number,
  scope: EffectScope,
): Promise<Squad> {
  const { squad, rescoring, outcome, unchanged } = scored;
  const { lineage, generation, progress: old } = squad;
  if (!unchanged.task) forgetStanding(tools.arms, rescoring);
  const own = outcome.ranking.length > 0 ? [recordOf(outcome, rescoring.place)] : [];
  const progress = { ...FRESH_PROGRESS, rounds: [...old.rounds, ...own], ...(await changeOf(tools, scored, scope)) };
  return { lineage, generation, progress: { ...progress, serial, medianRule: rescoring.medianRule } };
}

async function changeOf(
  tools: KeepingTools,
  { squad: { progress: old, open }, rescoring, outcome, unchanged }: ScoredSquad,
  scope: EffectScope,
): Promise<Partial<Progress>> {
  const name = nameOf(open);
  const standing = withStandingChampion(old, outcome, unchanged);
  if (standing && old.selection) {
    const finished = await finishProving(tools, rescoring, open, standing, scope);
    const step = old.step === 'integrate' && !finished.champion ? 'integrate' : 'gate';
    return { ...standing, ...finished, step, isDiagnosed: false };
  }
  const finalists = stillGreen(old.finalists, outcome);
  const isCompared = unchanged.objective && unchanged.measure && finalists.length === old.finalists.length;
  if (standing && open && isCompared && (name === 'judge' || name === 'selectChampion')) {
    const judged = await finishJudging(tools, open, old, scope);
    if (judged.selection) return { ...standing, ...judged };
  }
  const work = withBestCandidate(old, outcome, unchanged);
  if (hasGreen(outcome)) return { ...work, step: 'score' };
  if (!unchanged.objective || !unchanged.brief) return { ...work, guidanceRef: null };

  const hasGenerated = name === 'generate' ? outcome.ranking.length > 0 : !BEFORE_GENERATING.includes(old.step);
  const isDiagnosed = unchanged.task && old.isDiagnosed && name !== 'repair';
  const briefed = name === 'diagnose' && !unchanged.task ? {} : await finishBriefing(tools, open, old, scope);
  return {
    ...work,
    recon: old.recon,
    isDiagnosed,
    step: hasGenerated && work.best ? 'score' : 'preflight',
    ...briefed,
  };
}

const BEFORE_GENERATING = ['preflight', 'budget', 'context', 'fitness', 'generate'];

/** What an arm reached, ruled out or failed to move was measured by another task. Its generations stay on record. */
function forgetStanding({ files, folder }: Arms, { place }: Rescoring): void {
  const frontier = readFrontier(files, folder, armOf(place));
  if (!frontier) return;
  const { arm, objective, generation, runs } = frontier;
  writeFrontier(files, folder, { ...emptyFrontier(arm, objective), generation, runs });
}
