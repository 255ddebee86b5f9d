import type { Head } from '../../machines/commander/context.ts';
import type { CheckpointInput } from '../../machines/commander/protocol.ts';
import type { ProvingTools } from '../proving/tools.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { FrozenPlan } from '../records/records.ts';
import { otherTestsText } from './suite-outcome.ts';

const doubtedKey = (gateKey: string): string => `${gateKey}/doubted.txt`;

const DOUBTED = 'Read the change before you merge it: no run could show that it leaves the tests to run to their end.';

/** A doubt that a checkpoint stands under holds for every later one too. */
export function keepDoubt(
  { evidence, vault, announce }: Pick<ProvingTools, 'evidence' | 'vault' | 'announce'>,
  { place, parent, gate }: CheckpointInput,
): void {
  const doubt = gate.tree === parent.tree ? null : vault.doubtOn(gate.tree);
  if (doubt) announce({ type: 'campaign.noted', place, message: doubt });
  if (doubt || evidence.read(doubtedKey(parent.gateKey))) evidence.writeDurably(doubtedKey(gate.key), DOUBTED);
}

/** What a green gate leaves unsaid. `head` is the checkpoint that is spoken of, if any. */
export const caveatsOf = (evidence: EvidenceFolder, frozen: FrozenPlan, head?: Head): string | undefined =>
  [head && evidence.read(doubtedKey(head.gateKey)), otherTestsText(evidence, frozen, head)].filter(Boolean).join(' ') ||
  undefined;
