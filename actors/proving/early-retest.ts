import type { RefuteTask } from '../../machines/proving/task.ts';
import { greenStreak } from '../../machines/round/outcomes.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { wholeGate } from './checks.ts';
import { type ProofTools, prove } from './proof.ts';

/**
 * Makes the commander's run of the gate while a squad's reviewers attack its champion. The round waits for it, so a gate
 * that takes longer than reviewers may is left until no finding can replace that champion.
 */
export async function retestEarly(
  tools: ProofTools,
  { key: round, clock }: RoundSpec,
  { contractRef, tree }: RefuteTask,
  scope: EffectScope,
): Promise<void> {
  const { records, outcomes } = tools;
  const contract = records.get('contract', contractRef);
  const checks = wholeGate(contract);
  if (checks.reduce((ms, { command }) => ms + (contract.tookMs?.[command] ?? 0), 0) > clock.cullAfterMs) return;
  const key = `${round}/retest`;
  const run = await prove(tools, { contract, key, tree, checks, stage: 'checkpoint' }, scope);
  // Later steps hear of this run only by the log, where one that counted too few tests would pass for green.
  if (run.status !== 'GREEN' && greenStreak(outcomes.of(tree, run.check)) > 0)
    outcomes.add(tree, run.check, `${key}/verdict`, { ...run, tally: null });
}
