import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { provingEffects, StepInput } from '../../machines/proving/setup.ts';
import { needsMedianRule } from '../../machines/round/ranking.ts';
import { supervisorMachine } from '../../machines/supervisor/machine.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import { SETUP_FAILED, setupError } from '../ports/worker.ts';
import { lastLines } from '../prompts/markdown.ts';
import { NOTHING, trialOf } from '../proving/checks.ts';
import { timedTasks } from '../proving/tools.ts';
import { diagnose, type SquadTools, selectChampion, writeBrief } from './decisions.ts';
import { writeReport } from './squad-report.ts';

/** The supervisor machine with its effects. */
export function createSupervisorActor(
  tools: SquadTools,
  effects: Effects<CampaignEvent>,
  proving: typeof provingEffects,
  confirmUnits: (scope: EffectScope) => Promise<void>,
): typeof supervisorMachine {
  const task = timedTasks(effects, tools);
  return supervisorMachine.provide({
    actors: {
      ...proving,
      // The contract is whole, its input can be laid out and set up, and the backend answers.
      checkPreflight: task(async ({ records, checker, evidence }, { key, contractRef }: StepInput, scope) => {
        const contract = records.get('contract', contractRef);
        const { reason, log, output } = await checker.run(trialOf(contract, key, contract.input, [NOTHING]), scope);
        if (reason === SETUP_FAILED) throw setupError(evidence.pathOf(log), lastLines(output.stdout, 2000));
        await confirmUnits(scope);
        return { tokens: 0, waitedMs: 0 };
      }),
      writeBrief: task(writeBrief),
      // The contract is read by its hash, so this is the frozen harness or nothing.
      adoptFitness: task(async ({ records }, { contractRef }: StepInput) => ({
        medianRule: needsMedianRule(records.get('contract', contractRef).fitness.expect),
      })),
      diagnose: task(diagnose),
      selectChampion: task(selectChampion),
      writeReport: task(writeReport),
    },
  });
}
