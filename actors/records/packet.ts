import type { Phase, Plan } from '../../machines/commander/plan.ts';
import type { Place } from '../../machines/round/result.ts';
import type { TreeLayout } from '../ports/worker.ts';
import type { Enclosures } from './enclosures.ts';
import type { Guide } from './guides.ts';
import type { Contract, Records } from './records.ts';

/** All that a model is told about its place in the campaign. It holds one lineage at most, and nothing of any other. */
export interface Packet {
  contract: Contract;
  plan: Plan;
  phase: Phase | null;
  lineage: Phase['lineages'][number] | null;
  guides: Guide[];
  enclosures: Enclosures;
}

export function packetOf(records: Records, contractRef: string, place: Place): Packet {
  const contract = records.get('contract', contractRef);
  const { plan } = records.get('plan', contract.planRef);
  const phase = plan.phases.find(({ id }) => id === contract.phase) ?? null;
  const lineage = phase?.lineages.find(({ id }) => id === place.lineage) ?? null;
  const guides = contract.guidesRef ? records.get('guides', contract.guidesRef) : [];
  return { contract, plan, phase, lineage, guides, enclosures: new Map() };
}

export const textOf = (records: Records, reference: string | null): string =>
  reference ? records.get('text', reference) : '';

export const layoutOf = ({ input, without, checkpoints }: Omit<TreeLayout, 'tree'>, tree = input): TreeLayout => ({
  input,
  tree,
  without,
  checkpoints,
});

/** The checkpoints that an earlier tree of a layout's history has, its own included. */
export const checkpointsUpTo = ({ checkpoints }: TreeLayout, tree: string): string[] | undefined =>
  checkpoints?.slice(0, checkpoints.lastIndexOf(tree) + 1);
