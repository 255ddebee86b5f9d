import * as z from 'zod';
import type { AttemptRecord } from './ledger.ts';

export const COLUMNS = ['Iteration', 'Baseline', 'After', 'Delta', 'Guard', 'Decision'] as const;
export const MODES = ['campaign', 'resume'] as const;

export interface ResultRow {
  Iteration: number | 'campaign';
  Baseline: number;
  After: number;
  Delta: number;
  Guard: AttemptRecord['guard'];
  Decision: AttemptRecord['decision'];
}

export interface History {
  baseline: number;
  best: number;
  records: readonly AttemptRecord[];
}

/** The part of a result file that admission reads. Its owner may add any other keys and columns. */
export const resultSchema = z.object({
  metadata: z.object({
    optimize_lifecycle: z.object({
      schema_version: z.literal(1),
      mode: z.enum(MODES),
      bindings: z.strictObject({ 'campaign.json': z.string(), 'experiments.jsonl': z.string() }),
    }),
  }),
  results: z.array(z.record(z.string(), z.unknown())),
});

export type ResultFile = z.infer<typeof resultSchema>;

export const attemptRow = (record: AttemptRecord): ResultRow => ({
  Iteration: record.iteration,
  Baseline: record.metric_before,
  After: record.metric_after,
  Delta: record.delta,
  Guard: record.guard,
  Decision: record.decision,
});

export const summaryRow = ({ baseline, best, records }: History): ResultRow => ({
  Iteration: 'campaign',
  Baseline: baseline,
  After: best,
  Delta: best - baseline,
  Guard: records.every(({ guard }) => guard === 'pass') ? 'pass' : 'fail',
  Decision: records.some(({ decision }) => decision === 'kept') ? 'kept' : (records.at(-1)?.decision ?? 'inconclusive'),
});

/** Why a Results table, in either form, does not match the history. */
export function tableFault(rows: readonly Record<string, unknown>[], history: History): string | undefined {
  const isSummary = rows.some((row) => row.Iteration === 'campaign');
  if (isSummary && rows.length > 1) return 'a summary row must be the only row';
  const expected = isSummary ? [summaryRow(history)] : history.records.map(attemptRow);
  const unseen = new Map<unknown, ResultRow>(expected.map((row) => [row.Iteration, row]));
  for (const [index, row] of rows.entries()) {
    const truth = unseen.get(row.Iteration);
    if (!truth) return `row ${index + 1} has Iteration ${show(row.Iteration)}, which is repeated or was never recorded`;
    unseen.delete(row.Iteration);
    const column = COLUMNS.find((name) => row[name] !== truth[name]);
    if (column)
      return `row ${index + 1} has ${column} ${show(row[column])}, where the ledger has ${show(truth[column])}`;
  }
  return unseen.size > 0 ? `it has no row for iteration ${[...unseen.keys()][0]}` : undefined;
}

const show = (cell: unknown): string => JSON.stringify(cell) ?? 'missing';
