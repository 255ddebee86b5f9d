import { extent } from 'simple-statistics';
import type { OptimizeConfig } from '../../machines/optimizer/config.ts';
import { formatMetric } from '../../machines/optimizer/metric.ts';
import type { History } from '../../machines/optimizer/results.ts';

const PLOT = { left: 90, right: 690, top: 50, bottom: 250 };
const [GREEN, GREY] = ['#1a7f37', '#6e7781'];

/** An SVG of the best metric as a line, and each attempt as a dot with its interval. It holds no text but its own. */
export function historyChart({ metric_direction }: OptimizeConfig, { baseline, records }: History): string {
  const [low, high] = extent([
    baseline,
    ...records.flatMap((record) => [record.metric_after, ...(record.measurement?.interval ?? [])]),
  ]);
  const x = (iteration: number): string =>
    (PLOT.left + ((PLOT.right - PLOT.left) * iteration) / Math.max(records.length, 1)).toFixed(1);
  const y = (value: number): string =>
    (PLOT.bottom - (PLOT.bottom - PLOT.top) * (high > low ? (value - low) / (high - low) : 0.5)).toFixed(1);
  const steps = records.map(
    (record) => `H${x(record.iteration)}${record.decision === 'kept' ? `V${y(record.metric_after)}` : ''}`,
  );
  const dots = records.map(({ iteration, metric_after, decision, measurement }) => {
    const [from = metric_after, to = metric_after] = measurement?.interval ?? [];
    const [stroke, fill] = decision === 'kept' ? [GREEN, GREEN] : [GREY, '#fff'];
    return `<path d="M${x(iteration)} ${y(from)}V${y(to)}" stroke="${stroke}"/><circle cx="${x(iteration)}" cy="${y(metric_after)}" r="4" stroke="${stroke}" fill="${fill}"><title>${iteration}: ${formatMetric(metric_after)}, ${decision}</title></circle>`;
  });
  const levels = [...new Set([low, high])].map(
    (value) =>
      `<path d="M${PLOT.left} ${y(value)}H${PLOT.right}" stroke="#d0d7de"/><text x="${PLOT.left - 10}" y="${y(value)}" dy="4" text-anchor="end">${formatMetric(value)}</text>`,
  );
  const every = Math.ceil(records.length / 10) || 1;
  const ticks = [0, ...records.map(({ iteration }) => iteration)]
    .filter((iteration) => iteration % every === 0)
    .map(
      (iteration) =>
        `<text x="${x(iteration)}" y="${PLOT.bottom + 26}" text-anchor="middle">${iteration || 'baseline'}</text>`,
    );
  return `${[
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 295" width="720" font-family="sans-serif" font-size="13">',
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="${PLOT.left}" y="24">Metric by iteration, ${metric_direction} is better. Filled: kept. Line: best so far. Bars: 99% interval.</text>`,
    ...levels,
    ...ticks,
    `<path d="M${x(0)} ${y(baseline)}${steps.join('')}" fill="none" stroke="${GREEN}" stroke-width="2"/>`,
    ...dots,
    '</svg>',
  ].join('\n')}\n`;
}
