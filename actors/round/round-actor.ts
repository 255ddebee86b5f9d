import { arbiterMachine } from '../../machines/arbiter/machine.ts';
import { isReview } from '../../machines/overview/rounds.ts';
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
import { asCut } from '../../machines/round/result.ts';
import { isStandard, type Models, ROSTERS } from '../../machines/round/roster.ts';
import type { RoundSpec, SpentBudget } from '../../machines/round/spec.ts';
import type { Caller } from '../agents/caller.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import type { Worker } from '../ports/worker.ts';
import { keepDropped, shortlist } from '../records/dropped.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { Contest, Score } from './contest.ts';
import { withEarlierWords } from './earlier-words.ts';
import { keepRanking, keepResult, keepSignals, promptKey, warningOf, wordsKey } from './round-files.ts';
import { runUnit, warningKey } from './unit.ts';

export interface RoundTools<Task> {
  effects: Pick<Effects<RoundEvent>, 'task' | 'reporter' | 'alarm' | 'clock'>;
  evidence: EvidenceFolder;
  caller: Caller;
  worker: Pick<Worker, 'warn'> & Partial<Pick<Worker, 'endAll'>>;
  models: Models;
  contestOf(task: Task): Contest<Task>;
  /** Adds the user's words to a prompt. */
  inform?(prompt: string, isForVerdict: boolean): string;
  /** Books a round against the budget, or names the budget that has no room. */
  admit?(spec: RoundSpec): SpentBudget | null;
}

/** The round machine with its effects. */
export function createRoundActor<Task>(tools: RoundTools<Task>): typeof roundMachine {
  const { effects, evidence, caller, worker, models } = tools;
  const { clock } = effects;
  const unitsAtWork = new Map<string, Promise<void>>();

  // The machine carries the task without looking at it.
  const open = (spec: RoundSpec) => ({ spec: spec as RoundSpec<Task>, contest: tools.contestOf(spec.task as Task) });

  async function workMeanwhile(input: RoundSpec, scope: EffectScope): Promise<void> {
    const { spec, contest } = open(input);
    await contest.meanwhile?.(spec, scope);
  }

  async function signalUnits(signals: SignalInput): Promise<void> {
    const { key, roster, clock } = signals.spec;
    const text = signals.warnedAt === null ? null : `${warningOf(clock)}\n`;
    await Promise.all(ROSTERS[roster].map(({ unit }) => worker.warn(warningKey(key, unit), text)));
    keepSignals(evidence, signals, isStandard(models) ? 'sol' : 'lead');
  }

  return roundMachine.provide({
    actors: {
      arbiter: arbiterMachine.provide({ actors: { alarm: effects.alarm } }),

      openRound: effects.task(async (input: RoundSpec, scope) => {
        await scope.mayLaunch();
        const { spec, contest } = open(input);
        const task = await contest.prompt(spec, scope);
        const briefed = isReview(spec) ? task : withEarlierWords(task, evidence, spec.place);
        const prompt = tools.inform?.(briefed, isReview(spec)) ?? briefed;
        // Nothing is awaited from here on, so the booking is stored with the launch or not at all.
        scope.signal.throwIfAborted();
        evidence.writeDurably(promptKey(spec.key), prompt);
        const refusedBy = tools.admit?.(spec) ?? null;
        if (refusedBy) evidence.remove(spec.key);
        return { refusedBy, at: clock.now() };
      }),

      runUnit: effects.reporter<UnitInput, UnitReport>(async (input, report, scope) => {
        const { spec, contest } = open(input.spec);
        const key = `${spec.key}/${input.unit}`;
        // A cut must not overtake the launch or the freeze that it interrupts.
        if (input.cut) await unitsAtWork.get(key)?.catch(() => {});
        const work = runUnit({ contest, caller, clock, evidence, models }, { ...input, spec }, report, scope);
        unitsAtWork.set(key, work);
        await work.finally(() => unitsAtWork.delete(key));
      }),

      scoreUnit: effects.reporter<ScoreInput, ScoreReport>(async (input, report, scope) => {
        const { spec, contest } = open(input.spec);
        const { unit } = input;
        const left = contest.startsRepairs && 'failure' in input.entry ? input.entry.left : undefined;
        const entry = left ?? input.entry;
        const { status, reason, tally, gatePassed, barredBy, unmet, isNearMiss, trimmed }: Score =
          'failure' in entry
            ? { ...entry, status: entry.failure, tally: null }
            : await contest.check(spec, unit, entry.candidate, scope);
        const { candidate, lines } = trimmed ?? ('failure' in entry ? { candidate: null, lines: 0 } : entry);
        const dropped = [...shortlist(trimmed?.dropped ?? []), ...(input.dropped ?? [])];
        const score = {
          status,
          reason,
          tally,
          ...(gatePassed && { gatePassed }),
          ...(barredBy && { barredBy }),
          ...(unmet && !left && { unmet }),
          ...(isNearMiss && { isNearMiss }),
        };
        const scored = { unit, ...score, candidate, lines, ...(dropped.length > 0 && { dropped }) };
        const result = left ? asCut(scored) : scored;
        const words = status === 'GREEN' ? undefined : evidence.read(wordsKey(spec.key, unit));
        if (words !== undefined) result.reason += words;
        if (candidate && result.dropped) keepDropped(evidence, candidate, dropped);
        keepResult(evidence, spec.key, result);
        report({ type: 'UNIT_SCORED', result, at: clock.now() });
      }),

      workMeanwhile: effects.reporter<RoundSpec, never>((input, _, scope) => workMeanwhile(input, scope)),

      signalUnits: effects.task(signalUnits),

      closeRound: effects.task(async (input: CloseInput, scope) => {
        const { spec, contest } = open(input.spec);
        // First, so that what `close` announces is stored with the round's end or not at all.
        await Promise.all([signalUnits(input), worker.endAll?.(`${spec.key}/units`)]);
        // It adopts what is under way, so no job outlives the round unheard.
        await workMeanwhile(input.spec, scope);
        const ranking = (await contest.close?.(spec, input.ranking, scope)) ?? input.ranking;
        keepRanking(evidence, spec.key, ranking);
        return { ranking, at: clock.now() };
      }),
    },
  });
}
