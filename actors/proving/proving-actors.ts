import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { GateInput, provingEffects, WithdrawalInput } from '../../machines/proving/setup.ts';
import type { GateResult } from '../../machines/proving/work.ts';
import type { roundMachine } from '../../machines/round/machine.ts';
import type { EffectScope, Effects } from '../host/effects.ts';
import type { Worker } from '../ports/worker.ts';
import { gateEvent, wholeGate } from './checks.ts';
import { type ProofTools, prove } from './proof.ts';
import { reconsiderTrees } from './reconsidering.ts';
import { runReproducers } from './reproducing.ts';
import { ruleOnFindings } from './rulings.ts';
import { type ProvingTools, timedTasks } from './tools.ts';
import { withdrawWork } from './withdrawing.ts';

/** The effects of the states that a supervisor and the commander share. */
export function createProvingActors(
  tools: ProvingTools,
  effects: Effects<CampaignEvent>,
  round: typeof roundMachine,
  worker: Pick<Worker, 'endAll'>,
): typeof provingEffects {
  const task = timedTasks(effects, tools);
  return {
    round,
    runGate: task(runGate),
    runReproducers: task(runReproducers),
    ruleOnFindings: task(ruleOnFindings),
    reconsiderTrees: task(reconsiderTrees),
    withdrawWork: task((_, input: WithdrawalInput) => withdrawWork(tools, worker, input)),
  };
}

async function runGate(
  { announce, ...tools }: ProofTools & Pick<ProvingTools, 'announce'>,
  { key, contractRef, place, tree, purpose }: GateInput,
  scope: EffectScope,
): Promise<GateResult> {
  const contract = tools.records.get('contract', contractRef);
  const stage = purpose === 'local' ? 'gate' : 'checkpoint';
  const run = await prove(tools, { contract, key, tree, checks: wholeGate(contract), stage }, scope);
  announce(gateEvent(place, purpose, run));
  const { status, tally, gatePassed, barredBy } = run;
  return { key, tree, green: status === 'GREEN', tally, gatePassed, barredBy };
}
