import * as z from 'zod';
import { type PlanProblem, problemsOf, suggestion } from '../../machines/commander/plan-checks.ts';
import { commandProgramSchema, type SeatProgram } from '../../machines/round/programs.ts';
import type { Occupant } from '../../machines/round/roster.ts';
import { SEAT_GROUPS, type SeatGroup, type Seating } from '../../machines/round/seating.ts';
import type { Price } from '../../machines/round/usage.ts';
import { programSchema } from './program-forms.ts';

const dollars = z.number('is not a number of dollars for a million tokens, such as 1.25').nonnegative();

const priceSchema = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});

// Both become arguments of a program, so neither may read as a flag.
const seatSchema = z.strictObject({
  program: programSchema.optional(),
  model: z
    .string('is not text. Put it in quotes')
    .trim()
    .regex(/^[^\p{C}-]\P{C}{0,199}$/u, 'is not the name of a model, such as opus')
    .optional(),
  effort: z
    .string()
    .trim()
    .regex(/^\w[\w-]{0,39}$/, 'is not one word, such as high')
    .nullish(),
  price: priceSchema.optional(),
});

const groupSchema = z.preprocess((group) => (typeof group === 'string' ? { model: group } : (group ?? {})), seatSchema);

const fileSchema = seatSchema.extend({ lead: groupSchema, breadth: groupSchema, judges: groupSchema });

export interface SeatInput {
  program?: SeatProgram | string | string[];
  model?: string;
  /** Null for none, where the other seats share one. */
  effort?: string | null;
  price?: Price;
}

/** What a models file holds. The keys at the top serve each group that lacks its own, and a group may be a model's name. */
export type ModelsInput = SeatInput & Partial<Record<SeatGroup, SeatInput | string>>;

type Given = z.output<typeof seatSchema>;

export function checkModels(input: unknown): { seating: Seating } | { problems: PlanProblem[] } {
  const parsed = fileSchema.safeParse(input, { reportInput: true });
  if (!parsed.success) return { problems: problemsOf(parsed.error, unknownKey) };
  const { lead, breadth, judges, ...shared } = parsed.data;
  const filled = (own: Given): Given => ({
    program: own.program ?? shared.program,
    model: own.model ?? shared.model,
    effort: own.effort === undefined ? shared.effort : own.effort,
    price: own.price,
  });
  const groups = { lead: filled(lead), breadth: filled(breadth), judges: filled(judges) };
  const problems: PlanProblem[] = SEAT_GROUPS.flatMap((group) => {
    const lacks = (['program', 'model'] as const).filter((key) => groups[group][key] === undefined).join(' and no ');
    return lacks ? { path: [group], message: `has no ${lacks}. Add that there, or at the top for every seat` } : [];
  });
  if (shared.price && !shared.model)
    problems.push({ path: ['price'], message: 'is of no model. Put it beside the "model" that it is for' });
  if (problems.length > 0) return { problems };

  function occupantOf({ program, model = '', effort, price: own }: Given): Occupant {
    const isSameBackend = (other: Given): boolean =>
      other.model === model && JSON.stringify(other.program ?? program) === JSON.stringify(program);
    const price = own ?? [shared, ...Object.values(groups)].find((other) => other.price && isSameBackend(other))?.price;
    return { program, model, ...(effort && { effort }), ...(price && { price }) };
  }
  return {
    seating: { lead: occupantOf(groups.lead), breadth: occupantOf(groups.breadth), judges: occupantOf(groups.judges) },
  };
}

const ADVICE: [RegExp, string][] = [
  [/^advis[eo]rs?$/i, 'cannot be set: the advisors follow "lead". Remove it'],
  [/^(supervisors?|commander|sl|cmdr)$/i, 'is not a known key. "judges" seats every SL and the CMDR'],
  [/^(count|seats|size|units)$/i, 'cannot be set: a fleet is always 4 lead and 6 breadth seats. Remove it'],
];

function unknownKey(parent: PropertyKey[], key: string, suggests: boolean): PlanProblem {
  const path = [...parent, key];
  const tokens = commandProgramSchema.shape.tokens.unwrap();
  const inner = { program: commandProgramSchema, tokens, price: priceSchema }[String(parent.at(-1))];
  if (!inner && Object.hasOwn(commandProgramSchema.shape, key))
    return { path, message: 'is not a known key here. Put it under "program"' };
  const known = Object.keys((inner ?? (parent.length > 0 ? seatSchema : fileSchema)).shape);
  const advice = ADVICE.find(([shape]) => shape.test(key))?.[1];
  return { path, message: advice ?? `is not a known key${suggests ? suggestion(key, known) : ''}` };
}
