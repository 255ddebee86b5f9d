import * as z from 'zod';
import { DURATION_RULE, LONGEST_SECONDS, parseSeconds, SECONDS_IN } from '../time.ts';
import { destinationsOf, OPEN } from './destinations.ts';
import { leavesRepository } from './folder.ts';

/** The `gate` of a campaign that is held only to its fitness. */
export const NO_GATE = ':';

/** Whether at most a `suite` holds the tests that no fitness runs. */
export const isUngated = ({ gate, finalGate }: Pick<Plan, 'gate' | 'finalGate'>): boolean =>
  gate === NO_GATE && !finalGate;

export const INSIDE_REPOSITORY = 'must be a path inside the repository';

const duration = z
  .union([z.number(), z.string()], DURATION_RULE)
  .transform(parseSeconds)
  .pipe(z.number(DURATION_RULE).positive(DURATION_RULE).max(LONGEST_SECONDS, DURATION_RULE));

// An id becomes a folder name and part of a Git ref.
const ID_PATTERN = /^[\p{L}\p{N}][\p{L}\p{N}_-]*(?:\.[\p{L}\p{N}_-]+)*$/u;
const id = z
  .string()
  .normalize()
  .max(60)
  .regex(ID_PATTERN, 'must be letters and digits with "-", "_" or single dots between them: no slash, space or ".."')
  .refine((value) => !value.endsWith('.lock'), 'cannot end in ".lock", which Git forbids');

// A mission, an objective and a brief together have to fit in one prompt.
const LONGEST_TEXT = 100_000;
const text = z.string().trim().min(1, 'cannot be empty').max(LONGEST_TEXT, `is longer than ${LONGEST_TEXT} characters`);
// YAML reads the commands `true` and `false` as booleans.
const command = z.union([text, z.boolean().transform(String)], 'must be a shell command');
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess(
    (value: z.input<Item>[] | string | null) => (typeof value === 'string' ? [value] : (value ?? [])),
    z.array(item),
  );

const lineageSchema = z.strictObject({ id, brief: text });

const phaseSchema = z.strictObject({
  id,
  objective: text,
  needs: listOf(id).default([]),
  covers: listOf(text).default([]),
  owns: listOf(text).refine((globs) => globs.length > 0, 'must list at least one path or glob that units may change'),
  protects: listOf(text).default([]),
  fitness: command,
  expect: z.int().positive().optional(),
  harness: listOf(text).default([]),
  refactor: z.boolean().default(false),
  holdout: text.optional(),
  advisors: z.boolean().default(false),
  lineages: z.array(lineageSchema).min(1, 'must list at least one approach').max(32),
});

/** Times are in seconds. */
const limitsSchema = z.strictObject({
  roundTimeout: duration.default(20 * SECONDS_IN.m),
  fitnessTimeout: duration.default(3 * SECONDS_IN.m),
  gateTimeout: duration.default(20 * SECONDS_IN.m),
  repairs: z.int().min(0).max(100).default(3),
  generations: z.int().positive().default(10),
  window: duration.optional(),
  windowCalls: z.int().min(10, 'must be at least 10, the size of one fleet').optional(),
  calls: z.int().positive().optional(),
  tokens: z.int().positive().optional(),
  scoring: z.int().positive().optional(),
});

/** The limits that can also be given at a start or a resume. */
export const budgetsSchema = limitsSchema
  .pick({ window: true, windowCalls: true, calls: true, tokens: true })
  .extend({ generations: z.int().positive().optional() });

export const missionSchema = z.strictObject({ mission: text });

/** What is opened to confined jobs. */
export const sandboxSchema = z.strictObject({
  writable: listOf(text).default([]),
  readable: listOf(text).default([]),
  env: listOf(
    text.regex(/^[A-Za-z_]\w*\*?$/, 'must be the name of a variable, such as DATABASE_URL or APP_*, with no value'),
  ).optional(),
  network: listOf(
    text.refine(
      (entry) => entry === OPEN || destinationsOf(entry).length > 0,
      'must be a host such as api.example.com or *.example.com:8443, with no scheme or path, or localhost:PORT, or open',
    ),
  ).optional(),
});

/** The part of a plan that only the user decides. */
export const projectSchema = z.strictObject({
  folder: text.refine((path) => !leavesRepository({}, path), INSIDE_REPOSITORY).optional(),
  gate: command,
  suite: command.optional(),
  finalGate: command.optional(),
  setup: command.optional(),
  include: listOf(text).optional(),
  limits: limitsSchema.prefault({}),
  sandbox: sandboxSchema.prefault({}),
});

export const planSchema = z.strictObject({
  name: id,
  mission: text,
  deliverables: listOf(text).default([]),
  ...projectSchema.shape,
  phases: z.array(phaseSchema).min(1, 'must list at least one phase').max(500),
});

/** A plan as a user writes it. */
export type PlanInput = z.input<typeof planSchema>;
/** A plan with its defaults filled in. */
export type Plan = z.output<typeof planSchema>;
export type Project = z.output<typeof projectSchema>;
export type Phase = Plan['phases'][number];
export type Limits = Plan['limits'];
