import type { PromiseActorLogic } from 'xstate';
import { commanderMachine } from '../../machines/commander/machine.ts';
import type { CommanderEvent } from '../../machines/commander/protocol.ts';
import type { StepInput } from '../../machines/proving/setup.ts';
import type { CampaignTask } from '../../machines/proving/task.ts';
import { supervisorMachine } from '../../machines/supervisor/machine.ts';
import { createCodeContest } from '../contests/code-contest.ts';
import { createHarnessContest } from '../contests/harness-contest.ts';
import { createReviewContest } from '../contests/review-contest.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Contest } from '../round/contest.ts';
import { createRoundActor } from '../round/round-actor.ts';
import { createSuccessionActor } from '../succession/succession-actor.ts';
import { createCheckpoint, pushCheckpoints } from './checkpoints.ts';
import { chooseWinner, crossCheckFinalists, retestFinalists } from './consolidating.ts';
import { adoptHarness } from './harness.ts';
import { openFinalization, openPhase } from './phases.ts';
import { derivePlan, proveBase, validatePlan } from './planning.ts';
import { ruleOnFindings, runGate, runReproducers } from './proving.ts';
import type { Resources } from './resources.ts';
import { revisePlan, splitPhase } from './revising.ts';
import { describeRun, writeReport } from './squad-report.ts';
import { checkPreflight, dismissSquad, watchSquads } from './squads.ts';
import { diagnose, selectChampion, writeBrief } from './supervising.ts';

/** The whole actor tree of a campaign, with its effects. */
export function createCommanderActor(resources: Resources): typeof commanderMachine {
  const { effects, records, clock } = resources;
  const task = <Input, Output>(
    work: (resources: Resources, input: Input, scope: EffectScope) => Output | Promise<Output>,
  ): PromiseActorLogic<Output, Input> => effects.task(async (input: Input, scope) => work(resources, input, scope));

  const [code, harness, review] = [
    createCodeContest(resources),
    createHarnessContest(resources),
    createReviewContest(resources),
  ];
  const contestOf = ({ type }: CampaignTask): Contest<CampaignTask> =>
    type === 'code' ? code : type === 'harness' ? harness : review;
  const proving = {
    round: createRoundActor({ ...resources, contestOf, admit: resources.meter.admit }),
    runGate: task(runGate),
    runReproducers: task(runReproducers),
    ruleOnFindings: task(ruleOnFindings),
  };

  const supervisor = supervisorMachine.provide({
    actors: {
      ...proving,
      checkPreflight: task(checkPreflight),
      writeBrief: task(writeBrief),
      // The contract is read by its hash, so this is the frozen harness or nothing.
      adoptFitness: task((_, { contractRef }: StepInput) => ({
        medianRule: records.get('contract', contractRef).fitness.expect.exact === undefined,
        at: clock.now(),
      })),
      diagnose: task(diagnose),
      selectChampion: task(selectChampion),
      writeReport: task(writeReport),
    },
  });

  return commanderMachine.provide({
    actors: {
      ...proving,
      supervisor,
      succession: createSuccessionActor({ ...resources.arms, effects }),
      proveBase: task((_, _input: null) => proveBase(resources)),
      derivePlan: task(derivePlan),
      validatePlan: task(validatePlan),
      openPhase: task(openPhase),
      splitPhase: task(splitPhase),
      adoptHarness: task(adoptHarness),
      watchSquads: effects.reporter<{ contractRef: string }, CommanderEvent>(({ contractRef }, report, scope) =>
        watchSquads(resources, contractRef, report, scope),
      ),
      dismissSquad: task(dismissSquad),
      describeRun: task(describeRun),
      retestFinalists: task(retestFinalists),
      crossCheckFinalists: task(crossCheckFinalists),
      chooseWinner: task(chooseWinner),
      createCheckpoint: task(createCheckpoint),
      revisePlan: task(revisePlan),
      openFinalization: task(openFinalization),
      pushCheckpoints: task(pushCheckpoints),
    },
  });
}
