import type { CommanderContext } from '../../machines/commander/context.ts';
import type { KeptSquad, LeftPhase, OpenRound, OpenStep } from '../../machines/commander/kept-work.ts';
import type { CheckpointInput } from '../../machines/commander/protocol.ts';
import type { StepInput } from '../../machines/proving/setup.ts';
import type { SupervisorContext } from '../../machines/supervisor/context.ts';
import { FRESH_PROGRESS } from '../../machines/supervisor/progress.ts';

/** An actor as XState persists it. */
interface Persisted {
  value?: unknown;
  context?: unknown;
  input?: unknown;
  children?: Record<string, { src: string; snapshot: Persisted } | undefined>;
}

/** Reads the open phase out of a stored commander, without starting any of its actors. */
export function leftPhaseOf(stored: object): LeftPhase {
  const commander = stored as Persisted;
  const { barrier, head } = commander.context as CommanderContext;
  const running = barrier.wave.active.map(({ lineage, generation, isCulled }): KeptSquad => {
    const squad = commander.children?.[`squad.${lineage}`]?.snapshot;
    const progress = (squad?.context as SupervisorContext | undefined)?.progress ?? FRESH_PROGRESS;
    return { lineage, generation, isCulled, progress, open: squad && openStepOf(squad) };
  });
  return { barrier, headTree: head.tree, running, open: openStepOf(commander) };
}

function openStepOf(actor: object): OpenStep | undefined {
  const { children = {} } = actor as Persisted;
  const round = children.round?.snapshot;
  if (round) {
    const { spec, units, results } = round.context as OpenRound;
    // Nothing is booked or launched until it has opened.
    return round.value === 'opening' ? undefined : { round: { spec, units, results } };
  }
  const child = Object.values(children).find((it) => (it?.snapshot.input as Partial<StepInput> | undefined)?.key);
  return child && { effect: child.src, input: child.snapshot.input as StepInput };
}

export function checkpointUnderWay(snapshot: object): CheckpointInput | undefined {
  const open = openStepOf(snapshot);
  return open && 'effect' in open && open.effect === 'createCheckpoint' ? (open.input as CheckpointInput) : undefined;
}
