import * as z from 'zod';
import { NOISES, type Noise } from './comparison.ts';
import { configSchema, type OptimizeConfig } from './config.ts';
import { gain, isImprovement } from './metric.ts';
import { type ScopeState, scopeStateSchema, surroundingsSchema } from './source.ts';

export const SCHEMA_VERSION = 1;
export const GUARDS = ['pass', 'fail'] as const;
export const DECISIONS = ['kept', 'reverted', 'inconclusive', 'failed'] as const;

/** campaign.json */
export const frozenSchema = z.object({
  schema_version: z.literal(SCHEMA_VERSION),
  root: z.string(),
  config: configSchema,
  config_sha256: z.string(),
  baseline_metric: z.number(),
  /** Empty when the user gave the baseline. */
  baseline_samples: z.array(z.number()),
  noise: z.enum(NOISES),
  surroundings: surroundingsSchema,
  scope: scopeStateSchema,
});

/** pending.json */
export const markerSchema = z.object({
  iteration: z.int(),
  hypothesis: z.string(),
  by: z.enum(['user', 'fleet']),
  started_at: z.number(),
  /** The seal of the record that this attempt follows, or of campaign.json. */
  follows: z.string(),
  scope: scopeStateSchema,
  /** Folders of planned additions that do not exist yet. A restore removes them if they are empty. */
  missing_folders: z.array(z.string()),
});

/** How the runtime reached a decision. Paths are relative to the run folder. */
const measurementSchema = z.object({
  reason: z.string(),
  noise: z.enum(NOISES),
  samples: z.int(),
  pairs: z.array(z.object({ baseline: z.number(), candidate: z.number() })),
  interval: z.tuple([z.number(), z.number()]).nullable(),
  logs: z.string(),
  patch: z.string().nullable(),
});

export const outcomeSchema = z.object({
  metric: z.number(),
  guard: z.enum(GUARDS),
  decision: z.enum(DECISIONS),
});

/** A line of experiments.jsonl */
export const recordSchema = z.object({
  iteration: z.int(),
  hypothesis: z.string(),
  metric_before: z.number(),
  metric_after: z.number(),
  delta: z.number(),
  guard: z.enum(GUARDS),
  decision: z.enum(DECISIONS),
  rollback_evidence: z.string(),
  marker_sha256: z.string(),
  /** The new checkpoint, in a kept record. */
  scope: scopeStateSchema.optional(),
  measurement: measurementSchema.optional(),
});

export type FrozenCampaign = z.infer<typeof frozenSchema>;
export type Marker = z.infer<typeof markerSchema>;
export type Measurement = z.infer<typeof measurementSchema>;
export type AttemptOutcome = z.infer<typeof outcomeSchema>;
export type AttemptRecord = z.infer<typeof recordSchema>;

/** Where a campaign stands after its recorded attempts. */
export interface Checkpoint {
  attempts: number;
  best: number;
  scope: ScopeState;
  noise: Noise;
}

export const firstCheckpoint = ({ baseline_metric, scope, noise }: FrozenCampaign): Checkpoint => ({
  attempts: 0,
  best: baseline_metric,
  scope,
  noise,
});

export const nextCheckpoint = (checkpoint: Checkpoint, record: AttemptRecord): Checkpoint => ({
  attempts: record.iteration,
  best: record.decision === 'kept' ? record.metric_after : checkpoint.best,
  scope: record.scope ?? checkpoint.scope,
  noise: record.measurement?.noise ?? checkpoint.noise,
});

/** Why a record cannot follow a checkpoint. The same rules admit a new record and check a stored one. */
export function transitionFault(config: OptimizeConfig, from: Checkpoint, record: AttemptRecord): string | undefined {
  const { iteration, metric_before: before, metric_after: after } = record;
  if (iteration !== from.attempts + 1) return `it is iteration ${iteration}, where ${from.attempts + 1} is next`;
  if (iteration > config.max_iterations) return `the budget is ${config.max_iterations} iterations`;
  if (before !== from.best) return `it starts from ${before}, where the best metric is ${from.best}`;
  if (record.delta !== after - before || !Number.isFinite(record.delta)) return 'its delta is not after minus before';
  if (record.decision !== 'kept') return undefined;
  if (record.guard !== 'pass') return 'a kept attempt needs a passing guard';
  if (isImprovement(config, before, after)) return undefined;
  return gain(config, before, after) > 0
    ? `the improvement from ${before} to ${after} is less than min_delta ${config.min_delta}`
    : `${after} is no strict improvement on ${before}, where ${config.metric_direction} is better`;
}
