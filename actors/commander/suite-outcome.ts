import type { Head } from '../../machines/commander/context.ts';
import { isUngated } from '../../machines/commander/plan.ts';
import type { CheckpointInput } from '../../machines/commander/protocol.ts';
import type { EffectScope } from '../host/effects.ts';
import { gateCheck, trialOf } from '../proving/checks.ts';
import { unheld } from '../proving/held-runs.ts';
import type { ProvingTools } from '../proving/tools.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { FrozenPlan } from '../records/records.ts';
import { stillFailing } from './suite-words.ts';

/** Empty where the suite is green. */
const failingKey = (gateKey: string): string => `${gateKey}/suite-failures.txt`;

/** A gate can pass a tree whose suite is red. This keeps what fails there, so that no ending passes over it. */
export async function keepSuiteOutcome(
  { records, evidence, checker }: Pick<ProvingTools, 'records' | 'evidence' | 'checker'>,
  { contractRef, parent, gate }: CheckpointInput,
  scope: EffectScope,
): Promise<void> {
  const contract = records.get('contract', contractRef);
  const { plan } = records.get('plan', contract.planRef);
  if (plan.suite === undefined) return;
  const { command } = gateCheck(plan, plan.suite);
  const check = [...contract.gate.filter(({ held }) => held), ...(contract.later ?? [])].find(
    (each) => each.command === command,
  );
  if (!check) return;
  const known = gate.tree === parent.tree ? evidence.read(failingKey(parent.gateKey)) : undefined;
  // Under the gate's key, a run that the gate made is not made again.
  const trial = trialOf(contract, gate.key, gate.tree, [unheld(check)]);
  evidence.write(failingKey(gate.key), known ?? stillFailing(await checker.run(trial, scope)));
}

/** What can be said of the tests that no fitness or gate runs. `head` is the checkpoint that is spoken of, if any. */
export function otherTestsText(evidence: EvidenceFolder, frozen: FrozenPlan, head?: Head): string | undefined {
  const { plan, suiteProof } = frozen;
  if (!suiteProof) return isUngated(plan) ? 'There was no gate, so any other test may be broken.' : undefined;
  const failing = head && evidence.read(failingKey(head.gateKey));
  if (failing === '') return `The suite (${plan.suite}) is green on the result.`;
  return failing ? `${suiteProof} It is still red: ${failing}` : suiteProof;
}
