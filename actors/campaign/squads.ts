import { join } from 'node:path';
import { squadLimitsOf } from '../../machines/commander/budget.ts';
import type { CommanderEvent } from '../../machines/commander/protocol.ts';
import type { Cost, StepInput } from '../../machines/proving/setup.ts';
import type { Place } from '../../machines/round/result.ts';
import { squadFolder } from '../../machines/state-folder.ts';
import { generationFolder } from '../../machines/supervisor/context.ts';
import { FRESH_PROGRESS, type SquadOutcome } from '../../machines/supervisor/progress.ts';
import { longestRoundMs } from '../../machines/supervisor/schedule.ts';
import { seatInWorkspace } from '../contests/workspace-seat.ts';
import type { EffectScope } from '../host/effects.ts';
import { spoken } from '../prompts/markdown.ts';
import { longestDecisionMs } from './decide.ts';
import { packetOf } from './packet.ts';
import { UNITS } from './planning.ts';
import type { Resources } from './resources.ts';

// A stall is counted in looks, not in time, so that a machine that slept is not taken for one.
const LOOKS_PER_STALL = 10;

/** Step 1: the contract is whole, its input can be laid out and set up, and the backend answers. */
export async function checkPreflight(
  resources: Resources,
  { key, contractRef }: StepInput,
  scope: EffectScope,
): Promise<Cost> {
  const { input, without } = resources.records.get('contract', contractRef);
  await seatInWorkspace(resources, key, { input, tree: input, without }, scope.signal);
  resources.workspaces.release(key);
  await resources.backends.confirm(UNITS, scope);
  return { at: resources.clock.now(), tokens: 0, waitedMs: 0 };
}

/** Culls a squad that has been silent for longer than any one of its steps can take. */
export async function watchSquads(
  resources: Resources,
  contractRef: string,
  report: (event: CommanderEvent) => void,
  scope: EffectScope,
): Promise<void> {
  const { effects, backends, slots, clock, settings } = resources;
  const { plan, phase, contract } = packetOf(resources, contractRef, { generation: 0 });
  const limits = squadLimitsOf(plan.limits, settings.solPassClock);
  const stallMs =
    longestRoundMs(limits) + longestDecisionMs(resources) + 2 * (contract.gate.length + 2) * limits.gateTimeoutMs;
  const silentLooks = new Map(phase?.lineages.map(({ id }) => [id, 0]));
  const stopListening = effects.listen((event) => {
    for (const lineage of silentLooks.keys()) {
      const isOwnRound = 'round' in event && event.round.startsWith(`${squadFolder(phase?.id, lineage)}/`);
      if (isOwnRound || ('place' in event && event.place?.lineage === lineage)) silentLooks.set(lineage, 0);
    }
  });
  scope.signal.addEventListener('abort', stopListening);
  for (;;) {
    await scope.sleepUntil(clock.now() + stallMs / LOOKS_PER_STALL);
    if (backends.isHeld() || slots.hasQueue()) continue;
    for (const [lineage, looks] of silentLooks) {
      silentLooks.set(lineage, looks + 1);
      if (looks === LOOKS_PER_STALL)
        report({ type: 'CULL', lineage, reason: `It was silent for ${spoken(stallMs)}.`, stalled: true });
    }
  }
}

export async function dismissSquad(
  { jobs, workspaces, effects, files, state }: Resources,
  { place, reason }: { place: Place; reason: string },
): Promise<SquadOutcome> {
  await jobs.endAll(join(state, squadFolder(place.phase, place.lineage)));
  workspaces.release(squadFolder(place.phase, place.lineage));
  effects.announce({ type: 'squad.ended', place, status: 'culled', reason, report: null });
  // If the lineage ever starts over, it must not take this run's evidence for its own.
  const used = files.list(join(state, generationFolder(place))).map((name) => Number.parseInt(name, 10) || 0);
  const progress = { ...FRESH_PROGRESS, serial: Math.max(0, ...used) + 1 };
  return { place, status: 'culled', reason, cutBy: null, progress, reportRef: null };
}
