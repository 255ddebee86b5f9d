import type { RoundKind } from '../round/result.ts';
import type { RoundOutcome, RoundSpec } from '../round/spec.ts';
import { afterCodeRound } from './code-rounds.ts';
import { type Finding, withFindings } from './findings.ts';
import type {
  GateInput,
  Reconsidered,
  ReconsiderInput,
  ReproducersInput,
  RulingInput,
  Rulings,
  StepInput,
  WithdrawalInput,
} from './setup.ts';
import type { Stock } from './stand-ins.ts';
import { type CampaignTask, codeTaskOf, refuteTaskOf, type TaskOrder } from './task.ts';
import { afterGate, championTree, type GateResult, type Work } from './work.ts';

/** How a supervisor, or the commander, takes part in the states that they share. */
interface Prover<Context, Held, BeforeRound, OverBudget> {
  workOf(context: Context): Held;
  inputOf(context: Context, name: string): StepInput;
  rulesOf(context: Context): Pick<RoundSpec, 'clock' | 'medianRule'>;
  /** Where a tree may be found that was passed over. */
  stocksOf(context: Context): Stock[];
  /** What is tried before any round is commissioned. */
  beforeRound: BeforeRound;
  /** Where a round that the budget refused leads. */
  overBudget: OverBudget;
}

/** Only the user's dismissal can take away the cause of a repair while it is under way. */
export const WITHDRAW_REPAIR = { guard: 'needsNoRepair', target: 'withdrawing' } as const;

/** The steps that a dismissal can make needless, by the names of their evidence. */
const WITHDRAWABLE = ['rulings', 'diagnosis', 'repair', 'reconsider'];

export const outputOf = <Output>({ event }: { event: { output: Output } }): Output => event.output;

/** The trees that were paid for may do what the round would have done. */
export const OUT_OF_CALLS = {
  guard: { type: 'mayDoWithoutCalls', params: outputOf<RoundOutcome> },
  target: 'reconsidering',
} as const;

/** The states that take a champion to its proof. A machine that uses them has the proving effects and guards, and `record`. */
export function provingStatesOf<
  Context,
  Held extends Work,
  const BeforeRound extends readonly object[],
  const OverBudget extends object,
>({ workOf, inputOf, rulesOf, stocksOf, beforeRound, overBudget }: Prover<Context, Held, BeforeRound, OverBudget>) {
  type WithContext = { context: Context };
  type Change<Output> = (output: Output, work: Held) => Partial<Held> | Partial<Work>;
  type TaskOf = (work: Held, context: Context) => TaskOrder;

  const record = <Output extends { at: number }>(change: Change<Output>) =>
    ({
      type: 'record',
      params: ({ context, event: { output } }: WithContext & { event: { output: Output } }) => ({
        output,
        change: change(output, workOf(context)),
      }),
    }) as const;

  function specOf(kind: RoundKind, order: TaskOrder, context: Context): RoundSpec<CampaignTask> {
    const { key, place, contractRef } = inputOf(context, kind);
    const { clock, medianRule } = rulesOf(context);
    const roster = kind === 'advise' ? 'advisors' : 'fleet';
    return {
      key,
      kind,
      place,
      roster,
      clock,
      medianRule: medianRule && order.type === 'code',
      task: { ...order, contractRef },
    };
  }

  /** Every round is this state, so none escapes the budget or what comes before it. */
  const round = <const Then extends object[]>(kind: RoundKind, taskOf: TaskOf, ...then: Then) =>
    ({
      always: beforeRound,
      invoke: {
        id: 'round',
        src: 'round',
        input: ({ context }: WithContext) => specOf(kind, taskOf(workOf(context), context), context),
        onDone: [{ guard: { type: 'isOverBudget', params: outputOf<RoundOutcome> }, ...overBudget }, ...then],
      },
    }) as const;

  /** A round with no green review proves nothing, so it is repeated under the repair cap. */
  const review = <const Action>(
    kind: RoundKind,
    taskOf: TaskOf,
    reviewed: { target: string; change: Change<RoundOutcome> },
    unreviewed: { target: string; actions: Action },
  ) =>
    round(
      kind,
      taskOf,
      {
        guard: { type: 'hasGreenReview', params: outputOf<RoundOutcome> },
        target: reviewed.target,
        actions: record(reviewed.change),
      },
      {
        guard: 'isUnderRepairCap',
        target: 'deciding',
        actions: record<RoundOutcome>((_, { repairs }) => ({ repairs: repairs + 1 })),
      },
      { target: unreviewed.target, actions: [record<RoundOutcome>(() => ({})), unreviewed.actions] },
    );

  const gate = (purposeOf: (context: Context) => GateInput['purpose'], target: string) =>
    ({
      invoke: {
        id: 'gate',
        src: 'runGate',
        input: ({ context }: WithContext): GateInput => ({
          ...inputOf(context, 'gate'),
          tree: championTree(workOf(context)),
          purpose: purposeOf(context),
        }),
        onDone: {
          target,
          actions: record<GateResult & { at: number }>(({ at: _, ...result }, work) => afterGate(work, result)),
        },
      },
    }) as const;

  const withdrawing = {
    invoke: {
      id: 'withdraw',
      src: 'withdrawWork',
      input: ({ context }: WithContext): WithdrawalInput => ({
        keys: WITHDRAWABLE.map((name) => inputOf(context, name).key),
      }),
      onDone: { target: 'deciding', actions: record(() => ({})) },
    },
  } as const;

  /** Nothing is given up before this state. `adopt` takes in a stand-in, and `otherwise` is how it gives up. */
  const reconsidering = <const Adopt, const Otherwise extends object[]>(adopt: Adopt, ...otherwise: Otherwise) =>
    ({
      always: WITHDRAW_REPAIR,
      invoke: {
        id: 'reconsider',
        src: 'reconsiderTrees',
        input: ({ context }: WithContext): ReconsiderInput => ({
          ...inputOf(context, 'reconsider'),
          ...rulesOf(context),
          work: workOf(context),
          stocks: stocksOf(context),
        }),
        onDone: [
          { guard: { type: 'hasStandIn', params: outputOf<Reconsidered> }, target: 'deciding', actions: adopt },
          ...otherwise,
        ],
      },
    }) as const;

  const repair = round('repair', (work) => codeTaskOf(work, true), {
    target: 'deciding',
    actions: record<RoundOutcome>((outcome, work) => afterCodeRound(work, outcome)),
  });
  const repairing = {
    always: [WITHDRAW_REPAIR, ...beforeRound],
    invoke: { ...repair.invoke, onDone: [OUT_OF_CALLS, ...repair.invoke.onDone] },
  } as const;

  /** Review, reproduce, rule and repair. A sibling state, `deciding`, says which comes next. */
  const refutation = <const Action>(kind: 'refute' | 'advise', unreviewed: { target: string; actions: Action }) =>
    ({
      reviewing: review(
        kind,
        refuteTaskOf,
        { target: 'reproducing', change: ({ key }) => ({ refutation: key }) },
        unreviewed,
      ),
      reproducing: {
        invoke: {
          id: 'reproduce',
          src: 'runReproducers',
          input: ({ context }: WithContext): ReproducersInput => ({
            ...inputOf(context, 'reproducers'),
            round: workOf(context).refutation as string,
            tree: championTree(workOf(context)),
            known: workOf(context).findings,
          }),
          onDone: {
            target: 'deciding',
            actions: record<{ findings: Finding[]; at: number }>(({ findings }, work) => ({
              best: work.champion,
              findings: withFindings(
                work.findings.filter(({ state }) => state !== 'merged'),
                findings,
              ),
            })),
          },
        },
      },
      ruling: {
        always: { guard: 'hasNothingToRule', target: 'withdrawing' },
        invoke: {
          id: 'rule',
          src: 'ruleOnFindings',
          input: ({ context }: WithContext): RulingInput => ({ ...inputOf(context, 'rulings'), work: workOf(context) }),
          onDone: {
            target: 'deciding',
            actions: record<Rulings>(({ findings, guidanceRef }, work) => ({
              findings: withFindings(work.findings, findings),
              guidanceRef,
            })),
          },
        },
      },
      repairing,
      withdrawing,
    }) as const;

  return { record, round, review, gate, refutation, reconsidering, withdrawing };
}
