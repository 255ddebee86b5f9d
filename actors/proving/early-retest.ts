import type { RefuteTask } from '../../machines/proving/task.ts';
import { greenStreak } from '../../machines/round/outcomes.ts';
import type { RoundSpec } from '../../machines/round/spec.ts';
import type { EffectScope } from '../host/effects.ts';
import { wholeGate } from './checks.ts';
import { type Proof, type ProofTools, prove, QUICK_FITNESS_MS } from './proof.ts';
import type { ProvingTools } from './tools.ts';

const SPARE_RUNS = 4;

/**
 * Makes the commander's run of the gate while a squad's reviewers attack its champion. The round waits for it, so a gate
 * that takes longer than reviewers may is left until no finding can replace that champion. Time that is left goes on more
 * runs of a slow fitness, since each makes luck less likely.
 */
export async function retestEarly(
  tools: ProofTools & Pick<ProvingTools, 'evidence'>,
  { key: round, clock, task: { contractRef, tree } }: RoundSpec<RefuteTask>,
  isAwaited: () => boolean,
  scope: EffectScope,
): Promise<void> {
  const { records, outcomes, evidence } = tools;
  const contract = records.get('contract', contractRef);
  async function test(proof: Pick<Proof, 'key' | 'checks' | 'stage'>) {
    const run = await prove(tools, { ...proof, contract, tree }, scope);
    // Later steps hear of this run only by the log, where one that counted too few tests would pass for green.
    if (run.status !== 'GREEN' && greenStreak(outcomes.of(tree, run.check)) > 0)
      outcomes.add(tree, run.check, `${proof.key}/verdict`, { ...run, tally: null });
    return run;
  }

  const checks = wholeGate(contract);
  if (checks.reduce((ms, { command }) => ms + (contract.tookMs?.[command] ?? 0), 0) > clock.cullAfterMs) return;
  const retest = await test({ key: `${round}/retest`, checks, stage: 'checkpoint' });
  if (retest.status !== 'GREEN' || retest.ms < QUICK_FITNESS_MS) return;
  for (let nth = 1; nth <= SPARE_RUNS; nth++) {
    const key = `${round}/spare-${nth}`;
    const begun = `${key}/begun`;
    if (isAwaited() && evidence.size(begun) === undefined) return;
    evidence.write(begun, '');
    if ((await test({ key, checks: [contract.fitness], stage: 'scoring' })).status !== 'GREEN') return;
  }
}
