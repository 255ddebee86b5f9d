import { CampaignError } from '../errors.ts';
import type { Phase, Plan } from './plan.ts';
import { isSamePlan, planDefaults } from './plan-identity.ts';

export interface PlanVersions {
  /** As the user last gave it, or as it was derived. */
  last: Plan;
  /** That plan with the CMDR's splits and notes. */
  inForce: Plan;
  /** How many of its phases have a checkpoint. */
  committed: number;
  /** What the keys of `last` stood for where they were left out. */
  defaults: object;
}

/** What a part that the CMDR split off has from its phase. */
const INHERITED = ['needs', 'covers', 'owns', 'protects', 'advisors', 'lineages'] as const;
const IDENTITY = ['name', 'mission', 'folder'] as const;

/**
 * The plan in force with the user's changes to it, so that what the CMDR added stays wherever they changed nothing.
 * Throws `DIFFERENT_PLAN` if those make it another campaign, or redefine a committed phase.
 */
export function editedPlan({ last, inForce, committed, defaults }: PlanVersions, given: Plan): Plan {
  const { phases: phaseDefaults } = defaults as { phases?: object };
  const { phases: currentDefaults } = planDefaults() as { phases: object };
  const plan = merged(last, inForce, given, defaults, planDefaults());
  const limitsIn = (all: object): object => (all as Plan).limits ?? {};
  const limits = merged(last.limits, inForce.limits, given.limits, limitsIn(defaults), limitsIn(planDefaults()));
  const stranger = IDENTITY.find((key) => plan[key] !== inForce[key]);
  if (stranger)
    throw refusal(
      `With another "${stranger}" this plan is another campaign than "${inForce.name}", which has begun. ` +
        `Put "${stranger}" back to go on with that one, or give this one its own name and state folder (--state).`,
    );

  function mergedPhase(phase: Phase): Phase {
    const own = byId(inForce.phases, phase.id);
    if (!own) return phase;
    const before = byId(last.phases, phase.id) ?? own;
    const lineages = phase.lineages.map((lineage) =>
      byId(before.lineages, lineage.id)?.brief === lineage.brief
        ? (byId(own.lineages, lineage.id) ?? lineage)
        : lineage,
    );
    return { ...merged(before, own, phase, phaseDefaults, currentDefaults), lineages };
  }

  const done = inForce.phases.slice(0, committed);
  const isPart = ({ id }: Phase): boolean => !byId(last.phases, id);
  // A file that has none of the parts was written before the split, and says nothing against them.
  const knowsParts = inForce.phases.some((phase) => isPart(phase) && byId(given.phases, phase.id));
  function partsBefore(phase: Phase): Phase[] {
    const index = inForce.phases.findIndex(({ id }) => id === phase.id);
    const whole = inForce.phases[index];
    if (knowsParts || whole?.objective !== phase.objective) return [];
    const first = inForce.phases.slice(0, index).findLastIndex((other) => !isPart(other)) + 1;
    const changed = INHERITED.filter((key) => differingKeys(whole, phase).includes(key));
    const inherited = Object.fromEntries(changed.map((key) => [key, phase[key]]));
    return inForce.phases.slice(Math.max(first, committed), index).map((part) => ({ ...part, ...inherited }));
  }

  const phases = given.phases.map(mergedPhase);
  for (const phase of done) if (!isPart(phase) || byId(phases, phase.id)) requireSame(phase, byId(phases, phase.id));
  const rest = phases.filter(({ id }) => !byId(done, id)).flatMap((phase) => [...partsBefore(phase), phase]);
  return { ...plan, limits, phases: [...done, ...rest] };
}

/** One line for each thing that differs, in words for the user. */
export function changesBetween(before: Plan, after: Plan): string[] {
  const [old, now] = [before.phases, after.phases];
  const shared = (phases: Phase[], others: Phase[]): Phase[] => phases.filter(({ id }) => byId(others, id));
  const orderOf = (phases: Phase[]): string => phases.map(({ id }) => id).join();
  return [
    ...differingKeys(before, after).filter((key) => key !== 'phases' && key !== 'limits'),
    ...differingKeys(before.limits, after.limits).map((key) => `limits.${key}`),
    ...old.filter(({ id }) => !byId(now, id)).map(({ id }) => `phase ${id} removed`),
    ...now.flatMap((phase) => {
      const earlier = byId(old, phase.id);
      if (!earlier) return `phase ${phase.id} added`;
      const keys = differingKeys(earlier, phase);
      return keys.length > 0 ? `${keys.join(', ')} of phase ${phase.id}` : [];
    }),
    ...(orderOf(shared(old, now)) === orderOf(shared(now, old)) ? [] : ['the order of the phases']),
  ];
}

/** Whether a phase asks the same of its squads. Limits and other phases have no say in that. */
export const isSameTask = (before: Plan, old: Phase | null, after: Plan, now: Phase | null): boolean =>
  differingKeys(before, after).every((key) => !['gate', 'suite', 'setup', 'include', 'sandbox'].includes(key)) &&
  (old && now
    ? differingKeys(old, now).every((key) => ['needs', 'covers', 'advisors', 'lineages'].includes(key))
    : before.finalGate === after.finalGate);

function requireSame(phase: Phase, edited: Phase | undefined): void {
  const keys = edited ? differingKeys(phase, edited).filter((key) => key !== 'covers') : [];
  if (edited && keys.length === 0) return;
  const named = keys.map((key) => `"${key}"`).join(' and ');
  throw refusal(
    `Phase "${phase.id}" is committed, so ${edited ? `its ${named} cannot change` : 'it cannot be removed or get another "id"'}. ` +
      `Put ${edited && keys.length > 1 ? 'them' : 'it'} back and add a later phase for the change, or give this plan its own name and state folder (--state).`,
  );
}

const refusal = (message: string): CampaignError =>
  new CampaignError('DIFFERENT_PLAN', `${message} Nothing was changed.`);

const byId = <Item extends { id: string }>(items: Item[], id: string): Item | undefined =>
  items.find((item) => item.id === id);

const keysOf = <Value extends object>(...values: Value[]) =>
  Object.keys(Object.assign({}, ...values)) as (keyof Value & string)[];

const differingKeys = <Value extends object>(a: Value, b: Value, aDefaults: object = {}, bDefaults: object = {}) =>
  keysOf(a, b).filter((key) => !isSamePlan({ [key]: a[key] }, { [key]: b[key] }, aDefaults, bDefaults));

function merged<Value extends object>(
  last: Value,
  inForce: Value,
  given: Value,
  lastDefaults?: object,
  defaults?: object,
): Value {
  const changed = differingKeys(last, given, lastDefaults, defaults);
  return { ...inForce, ...Object.fromEntries(changed.map((key) => [key, given[key]])) };
}
