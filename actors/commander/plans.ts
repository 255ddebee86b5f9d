import {
  copiesOf,
  defaultCallsOf,
  type SolPassClock,
  squadLimitsOf,
  worstCaseOf,
} from '../../machines/commander/budget.ts';
import type { PlanFacts } from '../../machines/commander/context.ts';
import { NO_GATE, type Phase, type Plan } from '../../machines/commander/plan.ts';
import type { FrozenPlan, Records } from '../records/records.ts';
import type { Settings } from '../records/settings.ts';
import type { CommanderTools } from './tools.ts';

export const branchOf = (name: string): string => `campaign/${name}`;
export const branchRef = (name: string): string => `refs/heads/${branchOf(name)}`;

/** `name` is null for a campaign that already has its branch. */
export type Proposal = { name: string | null; phases: Phase[] };

type Adopting = 'records' | 'settings' | 'meter' | 'announce' | 'diskUse';

/** Stores a plan as the one in force, and shows it. */
export function adoptPlan(
  { records, settings, meter, announce, diskUse }: Pick<CommanderTools, Adopting>,
  frozen: FrozenPlan,
): PlanFacts {
  const { plan } = frozen;
  const { name, mission, phases } = plan;
  const facts = factsOf(records, frozen, settings.solPassClock);
  meter.boundCalls(defaultCallsOf(plan));
  const disk = diskUse?.() ?? copiesOf(frozen.base.bytes);
  const worstCase = worstCaseOf({ ...plan, limits: meter.limits() }, facts.limits, disk);
  announce({
    type: 'campaign.planned',
    name,
    mission,
    phases: phases.map(({ id, objective, lineages }) => ({ id, objective, lineages: lineages.map(({ id }) => id) })),
    commands: commandsOf(plan),
    worstCase,
  });
  return facts;
}

export function factsOf(records: Records, frozen: FrozenPlan, solPassClock: SolPassClock): PlanFacts {
  const { name, phases, limits } = frozen.plan;
  return {
    ref: records.put('plan', frozen),
    name,
    phaseCount: phases.length,
    generations: limits.generations,
    limits: squadLimitsOf(limits, solPassClock),
  };
}

export const commandsOf = ({ setup, gate, finalGate, phases }: Plan): string[] => [
  ...new Set(
    [setup, gate, ...phases.map(({ fitness }) => fitness), finalGate].flatMap((command) =>
      command && command !== NO_GATE ? command : [],
    ),
  ),
];

/** A model's commands run before the user has seen them only where the sandbox confines them. */
export const mayTry = ({ choices }: Settings): boolean => choices.sandbox || choices.approve === 'always';
