import * as z from 'zod';
import { isStandard, type Models, type Occupant } from '../round/roster.ts';
import { allOpenings } from './openings.ts';
import { budgetsSchema, sandboxSchema } from './plan.ts';

export const GRANTS = ['commit', 'tag', 'push'] as const;
export type Grant = (typeof GRANTS)[number];

export const UNITS_PROGRAMS = ['claudex', 'codex'] as const;
export type UnitsProgram = (typeof UNITS_PROGRAMS)[number];

/** What only the user can choose, at a start or a resume. No plan and no model's answer ever reaches these. */
export const choicesSchema = z.object({
  allow: z.array(z.enum(GRANTS)).default([]),
  /** On by default. */
  sandbox: z.boolean().optional(),
  /** Adds to the plan's `sandbox` key. */
  open: sandboxSchema.optional(),
  units: z.enum(UNITS_PROGRAMS).optional(),
  commander: z.enum(['opus', 'fable']).optional(),
  /** A yes to the derived plan that is waiting (`once`), or to any (`always`). */
  approve: z.enum(['once', 'always']).optional(),
  /** Starts from the uncommitted work, which becomes the branch's first commit. */
  withChanges: z.boolean().optional(),
  /** Lifts the stop-guard. */
  unpause: z.boolean().default(false),
  /** Replace the plan's limits of the same names. */
  budgets: budgetsSchema.prefault({}),
});

export type GivenChoices = z.output<typeof choicesSchema>;
export type Choices = GivenChoices & Required<Pick<GivenChoices, 'sandbox' | 'units' | 'commander'>>;

export const DEFAULT_CHOICES: Choices = {
  allow: [],
  sandbox: true,
  units: 'claudex',
  commander: 'opus',
  unpause: false,
  budgets: {},
};

/** What one call leaves out stays as it was. Grants and openings add up, while `unpause` and a single yes hold for that call alone. */
export const withChoices = (earlier: Choices, given: GivenChoices): Choices => ({
  ...earlier,
  ...stated(given),
  allow: [...new Set([...earlier.allow, ...given.allow])],
  open: given.open ? allOpenings(earlier.open, given.open) : earlier.open,
  approve: earlier.approve === 'always' ? 'always' : given.approve,
  budgets: { ...earlier.budgets, ...stated(given.budgets) },
});

/** Seated judges are the CMDR too. */
export const commanderOf = (models: Models, { commander }: Pick<Choices, 'commander'>): Occupant =>
  isStandard(models) ? { model: commander } : models.supervisor;

export const withYesUsed = (choices: Choices): Choices =>
  choices.approve === 'once' ? { ...choices, approve: undefined } : choices;

const stated = (values: object): object =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
