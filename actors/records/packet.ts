import type { Phase, Plan } from '../../machines/commander/plan.ts';
import type { Place } from '../../machines/round/result.ts';
import type { TreeLayout } from '../ports/worker.ts';
import type { Contract, Records } from './records.ts';

/** All that a model is told about its place in the campaign. It holds one lineage at most, and nothing of any other. */
export interface Packet {
  contract: Contract;
  plan: Plan;
  phase: Phase | null;
  lineage: Phase['lineages'][number] | null;
}

export function packetOf(records: Records, contractRef: string, place: Place): Packet {
  const contract = records.get('contract', contractRef);
  const { plan } = records.get('plan', contract.planRef);
  const phase = plan.phases.find(({ id }) => id === contract.phase) ?? null;
  return { contract, plan, phase, lineage: phase?.lineages.find(({ id }) => id === place.lineage) ?? null };
}

export const textOf = (records: Records, reference: string | null): string =>
  reference ? records.get('text', reference) : '';

export const layoutOf = ({ input, without }: Pick<Contract, 'input' | 'without'>, tree = input): TreeLayout => ({
  input,
  tree,
  without,
});
