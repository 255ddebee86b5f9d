import { isReview } from '../../../machines/overview/rounds.ts';
import { grouped } from '../../text/figures.ts';
import { type Chapter, entriesOf, roundsOf } from '../history.ts';
import * as say from '../phrases.ts';
import { type RoundLog, rankedUnits } from '../round-log.ts';
import { type Content, disclosure, html, type Markup, table } from './markup.ts';

// Bars are SVG, since the page's policy allows no style attribute.

type Scale = (time: number) => number;

/** The rounds of a phase side by side, one row for each lineage. */
export function phaseTimeline(chapter: Chapter): Content {
  const rounds = roundsOf(chapter);
  if (rounds.length < 2) return null;
  const start = rounds.reduce((least, { startedAt }) => Math.min(least, startedAt), Number.POSITIVE_INFINITY);
  const end = rounds.reduce((most, { lastEventAt }) => Math.max(most, lastEventAt), start);
  const scale = scaleOf(start, end);
  const rows = [...chapter.lanes.values()].map((lane) => {
    const segments = entriesOf(lane, 'round').map((round) => {
      const tone = round.ranking ? (round.overview.champion ? 'good' : 'bad') : 'open';
      const kind = tone === 'good' && isReview(round.overview) ? 'review' : tone;
      const title = html`<title>${say.roundName(round)}: ${say.roundSummary(round)}</title>`;
      const label = html`<text x="5" y="15">${round.overview.kind}</text>`;
      return html`<svg ${extent(scale, round.startedAt, round.lastEventAt)} class="${kind}">${title}<rect width="100%" height="100%" rx="3"/>${label}</svg>`;
    });
    return segments.length > 0 && html`<span>${lane.lineage ?? 'commander'}</span><svg>${segments}</svg>`;
  });
  return html`<div class="lanes">${rows}<span></span><small><span>${say.instant(start)}</span><span>+${say.duration(end - start)}</span></small></div>`;
}

/** Every unit of a round, best first, on the round's own clock. */
export function roundTimeline(round: RoundLog, isOpen: boolean): Markup {
  const units = rankedUnits(round);
  const start = Math.min(round.startedAt, ...units.flatMap(({ startedAt }) => startedAt ?? []));
  const scale = scaleOf(start, round.lastEventAt);
  const marks = round.marks.map(
    ({ kind, at }) => html`<line class="${kind}" x1="${scale(at)}%" x2="${scale(at)}%" y2="100%"/>`,
  );
  const rows = units.flatMap((unit): (Content[] | string)[] => {
    const { startedAt, returnedAt, scoredAt, result } = unit;
    const { word, tone } = say.unitLabel(round, unit);
    const end = returnedAt ?? round.lastEventAt;
    const bar =
      startedAt !== null && html`<rect class="${tone}" ${extent(scale, startedAt, end)} y="6" height="12" rx="2"/>`;
    const scoring =
      scoredAt !== null && html`<rect class="${tone}" ${extent(scale, end, scoredAt)} y="11.5" height="1"/>`;
    const notes = [
      result?.reason.slice(0, 400),
      unit.oversized && 'It passed 200k tokens.',
      unit.dropped.length > 0 && `Dropped: ${unit.dropped.join(', ')}`,
    ];
    const note = notes.filter(Boolean).join(' ');
    const cells = [
      `${unit.unit} ${unit.model}`,
      html`<svg>${bar}${scoring}${marks}</svg>`,
      html`<span class="${tone}">${word}</span>`,
      startedAt !== null && returnedAt !== null && say.duration(Math.max(returnedAt - startedAt, 0)),
      !isReview(round.overview) && result?.candidate && grouped(result.lines),
      unit.tokens > 0 && grouped(unit.tokens),
    ];
    return note ? [cells, note] : [cells];
  });
  const dots = round.overview.units.map((unit) => html`<i class="${say.unitLabel(round, unit).tone}"></i>`);
  const legend = round.marks.map((mark) => html`<span class="mark ${mark.kind}">${say.markText(round, mark)}</span>`);
  const heads = [round.ranking ? 'Ranking' : 'Unit', 'Working, then being scored', 'Result', 'Time', 'Lines', 'Tokens'];
  return disclosure(
    'round',
    isOpen,
    html`<b>${say.roundName(round)}</b> <span class="dots">${dots}</span> <small>${say.roundSummary(round)}</small>`,
    [table(heads, rows, 'units'), html`<p><small>${legend}Evidence: <code>${round.overview.key}</code></small></p>`],
  );
}

const scaleOf =
  (start: number, end: number): Scale =>
  (time) =>
    Number((Math.min(Math.max((time - start) / Math.max(end - start, 1), 0), 1) * 99).toFixed(1));

const extent = (scale: Scale, from: number, to: number): Markup =>
  html`x="${scale(from)}%" width="${Math.max(scale(to) - scale(from), 0.5).toFixed(1)}%"`;
