import type { OptimizeConfig } from '../../machines/optimizer/config.ts';
import type { AttemptRecord, FrozenCampaign } from '../../machines/optimizer/ledger.ts';
import { formatMetric } from '../../machines/optimizer/metric.ts';
import { attemptRow, COLUMNS, type History, summaryRow } from '../../machines/optimizer/results.ts';
import { formatInterval } from '../../machines/optimizer/verdict.ts';
import { escaped } from '../prompts/markdown.ts';

export function hypothesisPage(config: OptimizeConfig, records: readonly AttemptRecord[]): string {
  const facts = [
    ['Goal', config.goal],
    ['Metric', config.metric_cmd],
    ['Better is', config.metric_direction],
    ['Guard', config.guard_cmd],
    ['Scope', config.scope_files.join(', ')],
  ];
  const attempts = records.map(({ iteration, hypothesis, decision, measurement }) => [
    iteration,
    hypothesis,
    decision,
    measurement?.reason ?? 'As reported by the user.',
    measurement?.patch ?? '',
  ]);
  return `# Hypotheses\n\n${list(facts)}\n${table(['Iteration', 'Hypothesis', 'Decision', 'Why', 'Patch'], attempts)}`;
}

export function comparisonPage(frozen: FrozenCampaign, history: History, fleet?: string): string {
  const summary = summaryRow(history);
  const kept = history.records.filter(({ decision }) => decision === 'kept');
  const facts = [
    ['Baseline', String(summary.Baseline)],
    ['After', String(summary.After)],
    ['Delta', String(summary.Delta)],
    ['Guard', summary.Guard === 'pass' ? 'pass' : 'fail in at least one attempt, which was not kept'],
    ['Confidence', confidenceIn(kept)],
    ['Uncertainty', [baselineUncertainty(frozen), ...kept.map(uncertaintyOf)].join(' ')],
    ...(fleet ? [['Models', fleet]] : []),
  ];
  const rows = history.records.length > 0 ? history.records.map(attemptRow) : [summary];
  const cells = rows.map((row) => COLUMNS.map((column) => row[column]));
  return `# Comparison\n\n${list(facts)}\n![The metric at each attempt](history.svg)\n\n## Results\n\n${table(COLUMNS, cells)}`;
}

function confidenceIn(kept: readonly AttemptRecord[]): string {
  if (kept.length === 0) return 'No improvement is claimed.';
  return kept.every(({ measurement }) => measurement)
    ? 'Each kept gain was confirmed on fresh samples.'
    : 'Unknown: a kept gain rests on one number that the user reported.';
}

function baselineUncertainty({ noise, baseline_samples: samples }: FrozenCampaign): string {
  if (noise === 'unknown') return 'The user reported the baseline.';
  return noise === 'exact'
    ? `The baseline was the same in ${samples.length} runs.`
    : `The baseline is the mean of ${samples.map(formatMetric).join(', ')}.`;
}

function uncertaintyOf({ iteration, measurement }: AttemptRecord): string {
  if (!measurement) return `Iteration ${iteration} was not repeated.`;
  return measurement.interval
    ? `Iteration ${iteration} has a 99% interval of ${formatInterval(measurement.interval)}.`
    : `Iteration ${iteration} repeated exactly.`;
}

const list = (facts: string[][]): string =>
  facts.map(([name, text = '']) => `- **${name}:** ${escaped(text)}\n`).join('');

function table(columns: readonly string[], rows: (string | number)[][]): string {
  const line = (cells: readonly (string | number)[]): string =>
    `| ${cells.map((cell) => escaped(String(cell))).join(' | ')} |\n`;
  return [columns, columns.map(() => '---'), ...rows].map(line).join('');
}
