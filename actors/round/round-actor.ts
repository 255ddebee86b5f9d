import { join } from 'node:path';
import { arbiterMachine } from '../../machines/arbiter/machine.ts';
import type { RoundEvent } from '../../machines/round/events.ts';
import { roundMachine } from '../../machines/round/machine.ts';
import type {
  CloseInput,
  ScoreInput,
  ScoreReport,
  SignalInput,
  UnitInput,
  UnitReport,
} from '../../machines/round/protocol.ts';
import type { RoundSpec, SpentBudget } from '../../machines/round/spec.ts';
import type { Caller } from '../agents/caller.ts';
import type { Effects } from '../host/effects.ts';
import type { Clock } from '../ports/clock.ts';
import type { Files } from '../ports/files.ts';
import type { Contest } from './contest.ts';
import { type RoundEvidence, roundEvidence } from './evidence.ts';
import { runUnit } from './unit.ts';

export interface RoundOptions<Task> {
  effects: Pick<Effects<RoundEvent>, 'task' | 'reporter' | 'alarm'>;
  files: Files;
  clock: Clock;
  caller: Caller;
  state: string;
  contestOf(task: Task): Contest<Task>;
  /** Books a round against the budget, or names the budget that has no room. */
  admit?(spec: RoundSpec): SpentBudget | null;
  /** The folder of the warning files, within the round's. Confined units can read all of it. */
  warnings?: string;
}

/** The round machine with its effects. */
export function createRoundActor<Task>(options: RoundOptions<Task>): typeof roundMachine {
  const { effects, files, clock, caller } = options;
  const evidenceOf = ({ key }: RoundSpec): RoundEvidence =>
    roundEvidence(files, join(options.state, key), options.warnings ?? 'warnings');
  // The machine carries the task without looking at it.
  const open = (untyped: RoundSpec): { spec: RoundSpec<Task>; contest: Contest<Task>; evidence: RoundEvidence } => {
    const spec = untyped as RoundSpec<Task>;
    return { spec, contest: options.contestOf(spec.task), evidence: evidenceOf(spec) };
  };
  const unitsAtWork = new Map<string, Promise<void>>();

  return roundMachine.provide({
    actors: {
      arbiter: arbiterMachine.provide({ actors: { alarm: effects.alarm } }),

      openRound: effects.task(async (input: RoundSpec, scope) => {
        await scope.mayLaunch();
        const { spec, contest, evidence } = open(input);
        const prompt = await contest.prompt(spec, scope);
        // Nothing is awaited from here on, so the booking is stored with the launch or not at all.
        scope.signal.throwIfAborted();
        files.writeDurably(evidence.promptPath, prompt);
        files.makeFolder(evidence.warningFolder);
        const refusedBy = options.admit?.(spec) ?? null;
        if (refusedBy) files.remove(evidence.folder);
        return { refusedBy, at: clock.now() };
      }),

      runUnit: effects.reporter<UnitInput, UnitReport>(async (input, report, scope) => {
        const { spec, contest, evidence } = open(input.spec);
        const key = join(spec.key, input.unit);
        // A cut must not overtake the launch or the freeze that it interrupts.
        if (input.cut) await unitsAtWork.get(key)?.catch(() => {});
        const work = runUnit({ contest, caller, clock, evidence }, { ...input, spec }, report, scope);
        unitsAtWork.set(key, work);
        await work.finally(() => unitsAtWork.delete(key));
      }),

      scoreUnit: effects.reporter<ScoreInput, ScoreReport>(async (input, report, scope) => {
        const { spec, contest, evidence } = open(input.spec);
        const { unit, entry } = input;
        contest.release?.(spec, unit);
        const result =
          'failure' in entry
            ? { unit, status: entry.failure, reason: entry.reason, tally: null, candidate: null, lines: 0 }
            : { unit, ...(await contest.check(spec, unit, entry.candidate, scope)), ...entry };
        evidence.keepResult(result);
        report({ type: 'UNIT_SCORED', result, at: clock.now() });
      }),

      signalUnits: effects.task(async (signals: SignalInput) => evidenceOf(signals.spec).keepSignals(signals)),

      closeRound: effects.task(async (input: CloseInput, scope) => {
        const { spec, contest, evidence } = open(input.spec);
        const ranking = (await contest.close?.(spec, input.ranking, scope)) ?? input.ranking;
        evidence.keepSignals(input);
        evidence.keepRanking(ranking);
        return { ranking, at: clock.now() };
      }),
    },
  });
}
