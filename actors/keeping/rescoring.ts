import { type Unchanged, withBestCandidate, withStandingChampion } from '../../machines/commander/carried-work.ts';
import type { Barrier } from '../../machines/commander/context.ts';
import { barrierWithout, keptWithout } from '../../machines/commander/dismissals.ts';
import type { KeptCandidate, KeptWork } from '../../machines/commander/kept-work.ts';
import { isSameTask } from '../../machines/commander/plan-edit.ts';
import type { Rescored, RescoringInput } from '../../machines/commander/protocol.ts';
import { NO_WAVE, type Wave } from '../../machines/commander/wave.ts';
import { standingText } from '../../machines/overview/standing.ts';
import { isProven, withFindings } from '../../machines/proving/findings.ts';
import { type CodeTask, codeTaskOf } from '../../machines/proving/task.ts';
import { NO_WORK, type Work } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { Place } from '../../machines/round/result.ts';
import type { RoundOutcome } from '../../machines/round/spec.ts';
import { commanderFolder, numbered } from '../../machines/state-folder.ts';
import { generationFolder } from '../../machines/supervisor/context.ts';
import { FRESH_PROGRESS } from '../../machines/supervisor/progress.ts';
import type { EffectScope } from '../host/effects.ts';
import { checkName } from '../records/hash.ts';
import { packetOf } from '../records/packet.ts';
import { frontierAt } from '../succession/succession-actor.ts';
import { keepHarness } from './kept-harness.ts';
import { carrySquad } from './kept-squads.ts';
import { announceLapsed } from './lapsed-findings.ts';
import { endOpenStep } from './open-rounds.ts';
import { finishProving, nameOf, type Rescoring } from './open-steps.ts';
import { isHeld, type ScoredSquad, squadsThatGoOn } from './scored-squads.ts';
import { isSameObjective, scoreAgain } from './scoring-again.ts';
import type { KeepingTools } from './tools.ts';

interface Reopening {
  tools: KeepingTools;
  kept: KeptWork;
  barrier: Barrier;
  unchanged: Unchanged;
  rescoringAt(place: Omit<Place, 'phase'>): Rescoring;
  scope: EffectScope;
}

/** Scores a phase's kept work under its new contract, and gives the barrier that goes on from the best of it. */
export async function rescoreWork(
  tools: KeepingTools,
  { keptRef, barrier: opened, headTree, clock }: RescoringInput,
  scope: EffectScope,
): Promise<Rescored> {
  const { records, steering } = tools;
  const kept = keptWithout(records.get('kept', keptRef), steering.dismissal().findings);
  const barrier = { ...opened, keptRef, serial: Math.max(opened.serial, kept.serial + 1) };
  function rescoringAt(within: Omit<Place, 'phase'>): Rescoring {
    const { id, contractRef, medianRule } = barrier.phase;
    const place = { ...(id !== null && { phase: id }), ...within };
    const key = `${place.lineage ? generationFolder(place) : commanderFolder(id)}/${numbered(kept.serial, 'rescore')}`;
    return { key, kind: 'generate', place, roster: 'fleet', clock, medianRule, contractRef };
  }
  if (barrier.phase.needsHarness && records.get('contract', barrier.phase.contractRef).input === headTree) {
    const { harness, contractRef } = await keepHarness(tools, rescoringAt({ generation: 0 }), kept, scope);
    if (!contractRef) return { next: 'harness', barrier: { ...barrier, harness } };
    Object.assign(barrier, { harness, phase: { ...barrier.phase, contractRef } });
  }

  const [old, now] = [kept.barrier.phase.contractRef, barrier.phase.contractRef];
  const [before, after] = [packetOf(records, old, { generation: 0 }), packetOf(records, now, { generation: 0 })];
  const unchanged = {
    objective: isSameObjective(records, old, now),
    measure: checkName(before.contract.fitness) === checkName(after.contract.fitness),
    task:
      before.contract.input === after.contract.input && isSameTask(before.plan, before.phase, after.plan, after.phase),
  };
  const reopening = { tools, kept, barrier, unchanged, rescoringAt, scope };
  const proving = await commandersWork(reopening);
  const rescored = proving ?? { ...barrier, wave: await waveOf(reopening) };
  // Whatever was not adopted by now was about work that no longer stands.
  for (const { open } of [...(isStillConsolidating(kept, rescored.wave) ? [] : [kept]), ...kept.squads])
    if (open) await endOpenStep(tools, open);
  announceLapsed(tools, kept, rescored, (within) => rescoringAt(within).place);
  // The user may have dismissed more while the tests ran.
  return { next: proving ? 'proving' : 'wave', barrier: barrierWithout(rescored, steering.dismissal().findings) };
}

/** The CMDR was weighing finalists that all still stand, so its question is about to come again. */
const isStillConsolidating = ({ open, barrier }: KeptWork, { queue }: Wave): boolean =>
  ['crossCheckFinalists', 'chooseWinner'].includes(nameOf(open) ?? '') &&
  barrier.wave.finalists.every(({ champion }) =>
    queue.some(({ progress }) => progress.champion?.tree === champion.tree),
  );

/** The barrier of a winner that still stands, or of a phase that has no wave. */
async function commandersWork(reopening: Reopening): Promise<Barrier | undefined> {
  const { tools, kept, barrier, unchanged, rescoringAt, scope } = reopening;
  const { work: old, wave, phase, synthesis } = kept.barrier;
  const head = barrier.work.champion;
  if (!head && !old.champion) return undefined;
  const rescoring = rescoringAt({ generation: 0 });
  const atHead = head ? [{ ...head, contractRef: rescoring.contractRef }] : [];
  const outcome = await scoreCode(reopening, rescoring, old, [...atHead, ...kept.code]);
  const standing = withStandingChampion(old, outcome, unchanged);
  if (!standing && !head) return undefined;
  tell(tools, rescoring, outcome, standing);
  if (!standing) return { ...barrier, work: withBestCandidate({ ...old, repairs: 0 }, outcome, unchanged) };
  const finished = await finishProving(tools, rescoring, kept.open, standing, scope);
  // No squad has refuted a synthesis, so the advisors must.
  const isSynthesized = synthesis !== null && finished.champion !== undefined;
  return {
    ...barrier,
    phase: { ...barrier.phase, wantsAdvisors: barrier.phase.wantsAdvisors || phase.wantsAdvisors || isSynthesized },
    wave: { ...NO_WAVE, finalists: wave.finalists, proven: wave.proven },
    work: { ...standing, ...finished },
    synthesis: isSynthesized ? null : synthesis,
  };
}

async function waveOf(reopening: Reopening): Promise<Wave> {
  const { tools, kept, barrier, unchanged, scope } = reopening;
  const isCulled = (lineage: string): boolean => kept.squads.some((it) => it.lineage === lineage && it.isCulled);
  const { lineages: all } = barrier.phase;
  const lineages = all.every(isCulled) ? all : all.filter((lineage) => !isCulled(lineage));
  const scored = await Promise.all(lineages.map((lineage) => scoreSquad(reopening, lineage, lineages)));
  const going = squadsThatGoOn(scored, kept.squads, unchanged);
  const serial = kept.serial + 1;
  const queue = await Promise.all(going.filter((it) => !isHeld(it)).map((it) => carrySquad(tools, it, serial, scope)));
  for (const it of scored) {
    const progress = queue.find(({ lineage }) => lineage === it.squad.lineage)?.progress;
    tell(tools, it.rescoring, it.outcome, progress?.selection ? progress : undefined, !going.includes(it));
  }
  const proven = withFindings(kept.barrier.wave.proven, kept.barrier.work.findings.filter(isProven));
  const culled = kept.squads.filter(({ lineage }) => all.includes(lineage) && !lineages.includes(lineage));
  return {
    ...NO_WAVE,
    queue,
    ungraded: going.filter(isHeld).flatMap(({ squad }) => squad.blocked ?? []),
    proven: unchanged.objective ? proven : [],
    culled: culled.map(({ lineage, generation }) => ({ lineage, generation, progress: { ...FRESH_PROGRESS, serial } })),
  };
}

/** The work of the commander, and of lineages that are gone, passes to a new lineage, or else to the first. */
async function scoreSquad(reopening: Reopening, lineage: string, lineages: string[]): Promise<ScoredSquad> {
  const { tools, kept, barrier, unchanged, rescoringAt } = reopening;
  const briefIn = ({ phase }: Barrier, id: string): string | undefined =>
    packetOf(tools.records, phase.contractRef, { lineage: id, generation: 0 }).lineage?.brief;
  const heir = lineages.find((id) => briefIn(kept.barrier, id) === undefined) ?? lineages[0];
  const ownerOf = (it: KeptCandidate) => barrier.phase.lineages.find((id) => id === it.lineage) ?? heir;
  const frontier = await frontierAt(tools.arms, rescoringAt({ lineage, generation: 0 }).place);
  const fresh = { lineage, generation: frontier?.generation ?? 0, progress: FRESH_PROGRESS };
  const squad = kept.squads.find((it) => it.lineage === lineage) ?? fresh;
  const rescoring = rescoringAt({ lineage, generation: squad.generation });
  const own = kept.code.filter((it) => ownerOf(it) === lineage);
  const brief = briefIn(kept.barrier, lineage) === briefIn(barrier, lineage);
  const outcome = await scoreCode(reopening, rescoring, squad.progress, own);
  return { squad, rescoring, outcome, unchanged: { ...unchanged, brief, task: unchanged.task && brief } };
}

/** By the whole gate, and by the reproducers that this work had turned green. */
function scoreCode(
  { tools, unchanged, scope }: Reopening,
  { contractRef, ...spec }: Rescoring,
  work: Work,
  candidates: KeptCandidate[],
): Promise<RoundOutcome> {
  const findings = unchanged.objective ? work.findings.filter(isProven) : [];
  const task = { ...codeTaskOf({ ...NO_WORK, findings }, true), contractRef } as CodeTask;
  return scoreAgain(tools, { ...spec, task }, candidates, scope);
}

function tell(
  { announce }: KeepingTools,
  { place, key }: Rescoring,
  { ranking }: RoundOutcome,
  standing?: Work,
  isLeftOut?: boolean,
): void {
  const [best] = ranking;
  const count = `${ranking.length} kept ${ranking.length === 1 ? 'candidate was' : 'candidates were'} scored again`;
  const greens = ranking.filter(isGreen).length;
  const message = [
    best && `${count}, and ${greens || 'none'} ${greens > 1 ? 'pass' : 'passes'} (${key}).`,
    best && greens === 0 && (best.status === 'RED' ? `The best ${standingText(best)}.` : `The best: ${best.reason}`),
    standing && `The champion stands${standing.refutation ? ', with its reviews' : ''}.`,
    isLeftOut && 'No fleet is paid for it, since another lineage passes.',
  ].filter(Boolean);
  if (message.length > 0) announce({ type: 'campaign.noted', place, message: message.join(' ') });
}
