import { NO_GATE } from '../../../machines/commander/plan.ts';
import type { CheckpointInput } from '../../../machines/commander/protocol.ts';
import { standInMessage, styleOf } from '../../../machines/messages/style.ts';
import { isCounted } from '../../../machines/overview/standing.ts';
import { formatTally } from '../../../machines/round/tally.ts';
import type { EffectScope } from '../../host/effects.ts';
import { headlineOf } from '../../prompts/history.ts';
import { trialOf } from '../../proving/checks.ts';
import { commitWordsFor } from '../../proving/commit-words.ts';
import { setAsideIn } from '../../proving/set-aside.ts';
import type { ProvingTools } from '../../proving/tools.ts';
import { sha256, shortHash } from '../../records/hash.ts';
import { packetOf } from '../../records/packet.ts';
import { type MessageFacts, messageOf, messagesFor } from './composing.ts';

export type MessageTools = Pick<ProvingTools, 'records' | 'evidence' | 'vault' | 'checker' | 'outcomes'>;

/** Made of stored things alone, so it is the same after a kill. A gate that lints messages has passed it. */
export async function checkpointMessage(
  { records, evidence, vault, checker, outcomes }: MessageTools,
  { key, contractRef, place, parent, gate, champion, findings = [] }: CheckpointInput,
  scope: EffectScope,
): Promise<string> {
  const { plan, phase, contract } = packetOf(records, contractRef, place);
  // A revision is green from the start without being a refactoring, and its objective is the user's own text.
  const isRevision = phase && contract.demand && !contract.replay;
  const holdsSuite = contract.gate.some(({ command }) => plan.suite !== undefined && command.includes(plan.suite));
  const ownTests = holdsSuite
    ? "The suite's passing tests still passed, and its own were green"
    : 'Only its own tests ran, and were green';
  const facts: MessageFacts = {
    mission: isRevision ? `${plan.mission}\n\n${phase.objective}` : plan.mission,
    phase: isRevision ? { ...phase, refactor: false } : phase,
    style: styleOf(contract.recentCommits ?? []),
    paths: (await vault.diff(parent.tree, gate.tree)).map(({ path }) => path),
    written: champion?.round ? commitWordsFor(evidence, champion) : [],
    setAside: setAsideIn(records, findings).map(({ id }) => headlineOf(records.get('finding', id))),
    proof: `Campaign ${plan.name}. ${plan.gate === NO_GATE ? ownTests : 'The gate was green'}${isCounted(gate.tally) ? `, with ${formatTally(gate.tally)}` : ''}.`,
  };
  const checks = contract.gate.filter(outcomes.lintsMessages).map((check) => ({ ...check, expect: {} }));
  const passes = async (message: string): Promise<boolean> => {
    const trial = trialOf(contract, `${key}/${shortHash(sha256(gate.tree + message))}`, gate.tree, checks);
    return (await checker.run({ ...trial, emptyCommit: true, message }, scope)).status === 'GREEN';
  };
  // The gate has passed this tree under the stand-in.
  const standIn = standInMessage(facts.style);
  for (const message of [...messagesFor(facts), messageOf(facts, standIn.trim(), [])])
    if (checks.length === 0 || (await passes(message))) return message;
  return standIn;
}
