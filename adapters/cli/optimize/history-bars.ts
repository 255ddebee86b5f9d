import { type AttemptRecord, formatMetric } from '../../../index.ts';

const ATTEMPTS_SHOWN = 30;
const LABELS_WIDTH = 37;

/** The metric's history as one bar for each attempt. Bars start at zero, or at the lowest value if that is negative. */
export function historyBars(baseline: number, records: readonly AttemptRecord[], columns = 80): string {
  const rows = [
    { name: 'baseline', value: baseline, decision: '' },
    ...records
      .slice(-ATTEMPTS_SHOWN)
      .map(({ iteration, metric_after, decision }) => ({ name: String(iteration), value: metric_after, decision })),
  ];
  const values = rows.map(({ value }) => value);
  const low = Math.min(0, ...values);
  const span = Math.max(...values) - low || 1;
  const width = Math.min(Math.max(columns - LABELS_WIDTH, 1), 40);
  return rows
    .map(({ name, value, decision }) => {
      const bar = (decision === '' || decision === 'kept' ? '█' : '░').repeat(
        Math.max(Math.round(((value - low) / span) * width), 1),
      );
      return `${name.padStart(8)} ${bar.padEnd(width)} ${formatMetric(value)} ${decision}`.trimEnd();
    })
    .join('\n');
}
