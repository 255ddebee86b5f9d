import type { WithdrawalInput } from '../../machines/proving/setup.ts';
import type { Worker } from '../ports/worker.ts';
import { promptKey } from '../round/round-files.ts';
import type { ProvingTools } from './tools.ts';

/** Ends the agents and test runs of a step that a dismissal has made needless. */
export async function withdrawWork(
  { evidence, announce }: Pick<ProvingTools, 'evidence' | 'announce'>,
  worker: Pick<Worker, 'endAll'>,
  { keys }: WithdrawalInput,
): Promise<object> {
  await Promise.all(keys.map((key) => worker.endAll(key)));
  for (const round of keys) if (evidence.size(promptKey(round))) announce({ type: 'round.withdrawn', round });
  return {};
}
