import { type SolPassClock, squadLimitsOf } from '../../machines/commander/budget.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { CommanderEvent } from '../../machines/commander/protocol.ts';
import { isWithin } from '../../machines/paths.ts';
import type { Place } from '../../machines/round/result.ts';
import { squadFolder } from '../../machines/state-folder.ts';
import { generationFolder } from '../../machines/supervisor/context.ts';
import { FRESH_PROGRESS, type SquadOutcome } from '../../machines/supervisor/progress.ts';
import { longestRoundMs } from '../../machines/supervisor/schedule.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import type { Worker } from '../ports/worker.ts';
import { spoken } from '../prompts/markdown.ts';
import { longestDecisionMs } from '../proving/judge.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { packetOf } from '../records/packet.ts';
import type { Records } from '../records/records.ts';

// A stall is counted in looks, not in time, so that a machine that slept is not taken for one.
const LOOKS_PER_STALL = 10;
/** A round's candidates are gated one after another, and a red gate is run again. */
const GATES_PER_STALL = 20;

interface Watch {
  records: Records;
  effects: Effects<CampaignEvent>;
  solPassClock: SolPassClock;
  /** Whether a usage limit or a queue explains a silence. */
  isDelayed(): boolean;
}

/** Culls a squad that has been silent for longer than any one of its steps can take. */
export async function watchSquads(
  { records, effects, solPassClock, isDelayed }: Watch,
  contractRef: string,
  report: (event: CommanderEvent) => void,
  scope: EffectScope,
): Promise<void> {
  const { plan, phase, contract } = packetOf(records, contractRef, { generation: 0 });
  const limits = squadLimitsOf(plan.limits, solPassClock);
  const gatesMs = GATES_PER_STALL * (contract.gate.length + 2) * limits.gateTimeoutMs;
  const stallMs = longestRoundMs(limits) + longestDecisionMs(plan.limits) + gatesMs;
  const silentLooks = new Map(phase?.lineages.map(({ id }) => [id, 0]));
  const stopListening = effects.listen((event) => {
    // A reminder that a job is still running is no sign of life.
    if (event.type === 'job.running') return;
    for (const lineage of silentLooks.keys()) {
      const isOwnRound = 'round' in event && isWithin(event.round, squadFolder(phase?.id, lineage));
      if (isOwnRound || ('place' in event && event.place?.lineage === lineage)) silentLooks.set(lineage, 0);
    }
  });
  scope.signal.addEventListener('abort', stopListening);
  for (;;) {
    await scope.sleepUntil(effects.clock.now() + stallMs / LOOKS_PER_STALL);
    if (isDelayed()) continue;
    for (const [lineage, looks] of silentLooks) {
      silentLooks.set(lineage, looks + 1);
      if (looks === LOOKS_PER_STALL)
        report({ type: 'CULL', lineage, reason: `It was silent for ${spoken(stallMs)}.`, stalled: true });
    }
  }
}

export async function dismissSquad(
  { worker, evidence, announce }: Pick<ProvingTools, 'evidence' | 'announce'> & { worker: Worker },
  { place, reason }: { place: Place; reason: string },
): Promise<SquadOutcome> {
  await worker.endAll(squadFolder(place.phase, place.lineage));
  announce({ type: 'squad.ended', place, status: 'culled', reason, report: null });
  // If the lineage ever starts over, it must not take this run's evidence for its own.
  const used = evidence.list(generationFolder(place)).map((name) => Number.parseInt(name, 10) || 0);
  const progress = { ...FRESH_PROGRESS, serial: Math.max(0, ...used) + 1 };
  return { place, status: 'culled', reason, cutBy: null, progress, reportRef: null };
}
