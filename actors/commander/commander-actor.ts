import type { PromiseActorLogic } from 'xstate';
import { callsAfter } from '../../machines/commander/budget.ts';
import { commanderOf } from '../../machines/commander/choices.ts';
import type { CampaignEvent } from '../../machines/commander/events.ts';
import { commanderMachine } from '../../machines/commander/machine.ts';
import type { CommanderEvent, KeepingInput, RescoringInput } from '../../machines/commander/protocol.ts';
import type { CampaignTask } from '../../machines/proving/task.ts';
import type { Place } from '../../machines/round/result.ts';
import type { RoundSpec, SpentBudget } from '../../machines/round/spec.ts';
import { reachModels } from '../agents/caller.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import { keepWork } from '../keeping/gathering.ts';
import { rescoreWork } from '../keeping/rescoring.ts';
import type { Worker } from '../ports/worker.ts';
import { createChecker } from '../proving/checker.ts';
import { createCodeContest } from '../proving/code-contest.ts';
import { createJudge } from '../proving/judge.ts';
import { createProvingActors } from '../proving/proving-actors.ts';
import { createReviewContest } from '../proving/review-contest.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { packetOf } from '../records/packet.ts';
import type { Contest } from '../round/contest.ts';
import { createRoundActor } from '../round/round-actor.ts';
import { createSuccessionActor } from '../succession/succession-actor.ts';
import type { SquadTools } from '../supervisor/decisions.ts';
import { describeRun } from '../supervisor/squad-report.ts';
import { createSupervisorActor } from '../supervisor/supervisor-actor.ts';
import { createCheckpoint, pushCheckpoints } from './checkpoints.ts';
import { chooseWinner } from './choosing.ts';
import { crossCheckFinalists, retestFinalists } from './consolidating.ts';
import { adoptHarness } from './harness.ts';
import { createHarnessContest } from './harness-contest.ts';
import { openFinalization, openPhase } from './phases.ts';
import { derivePlan, proveBase, validatePlan } from './planning.ts';
import { openReplay } from './replays.ts';
import { revisePlan, splitPhase } from './revising.ts';
import { openRevision } from './sequel-contract.ts';
import { dismissSquad, watchSquads } from './squads.ts';
import type { CommanderTools } from './tools.ts';

/** The whole actor tree of a campaign, with its effects. */
export function createCommanderActor(
  effects: Effects<CampaignEvent>,
  worker: Worker,
  {
    records,
    evidence,
    outcomes,
    vault,
    arms,
    steering,
  }: Pick<SquadTools, 'records' | 'evidence' | 'outcomes' | 'vault' | 'arms' | 'steering'>,
  { repository, settings, meter }: Pick<CommanderTools, 'repository' | 'settings' | 'meter'>,
): typeof commanderMachine {
  const { clock, announce } = effects;
  const { models, choices, project, solPassClock } = settings;
  const { backends, caller, confirmUnits } = reachModels(worker, evidence, effects, models);
  const judges = { supervisor: models.supervisor, commander: commanderOf(models, choices) };
  const { inform } = steering;
  const judge = createJudge({
    caller,
    evidence,
    clock,
    announce,
    models: judges,
    limits: project.limits,
    edition: settings.edition?.id,
    inform,
  });
  const checker = createChecker(worker, evidence);
  const shared: ProvingTools = { records, evidence, vault, judge, announce, checker, outcomes, steering };

  const contests = { code: createCodeContest(shared, arms), harness: createHarnessContest(shared, repository) };
  const review = createReviewContest(shared);
  const contestOf = ({ type }: CampaignTask): Contest<CampaignTask> =>
    type === 'code' || type === 'harness' ? contests[type] : review;
  function admit(spec: RoundSpec): SpentBudget | null {
    const task = spec.task as CampaignTask;
    const { plan, contract } = packetOf(records, task.contractRef, spec.place);
    return meter.admit(spec, task.type === 'code' && task.isOptional ? callsAfter(plan, contract.phase) : 0);
  }
  const round = createRoundActor({ effects, evidence, caller, worker, models, contestOf, admit, inform });
  const proving = createProvingActors(shared, effects, round, worker);

  const withholdsCredentials = worker.withholdsCredentials?.() ?? false;
  const tools: CommanderTools = { ...shared, repository, settings, meter, clock, confirmUnits, withholdsCredentials };
  const task = <Input, Output>(
    work: (tools: CommanderTools, input: Input, scope: EffectScope) => Output | Promise<Output>,
  ): PromiseActorLogic<Output, Input> => effects.task(async (input: Input, scope) => work(tools, input, scope));
  const keeping = { ...shared, arms, worker, caller, clock, models, judges, contestOf };
  const isDelayed = (): boolean => backends.isHeld() || worker.hasQueue();

  return commanderMachine.provide({
    actors: {
      ...proving,
      supervisor: createSupervisorActor({ ...shared, arms }, effects, proving, confirmUnits),
      succession: createSuccessionActor({ ...arms, effects }),
      proveBase: task((_, _input: null) => proveBase(tools)),
      derivePlan: task(derivePlan),
      validatePlan: task(validatePlan),
      openPhase: task(openPhase),
      keepWork: task((_, input: KeepingInput, scope) => keepWork(keeping, input, scope)),
      rescoreWork: task((_, input: RescoringInput, scope) => rescoreWork(keeping, input, scope)),
      splitPhase: task(splitPhase),
      adoptHarness: task(adoptHarness),
      watchSquads: effects.reporter<{ contractRef: string }, CommanderEvent>(({ contractRef }, report, scope) =>
        watchSquads({ records, effects, solPassClock, isDelayed }, contractRef, report, scope),
      ),
      dismissSquad: task((_, cull: { place: Place; reason: string }) =>
        dismissSquad({ worker, evidence, announce }, cull),
      ),
      describeRun: task(describeRun),
      retestFinalists: task(retestFinalists),
      crossCheckFinalists: task(crossCheckFinalists),
      chooseWinner: task(chooseWinner),
      createCheckpoint: task(createCheckpoint),
      revisePlan: task(revisePlan),
      openFinalization: task(openFinalization),
      openRevision: task(openRevision),
      openReplay: task(openReplay),
      pushCheckpoints: task(pushCheckpoints),
    },
  });
}
