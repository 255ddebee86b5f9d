import { backendName, type CampaignOverview, describeFleet, type PhaseOverview } from '../../../index.ts';
import { counted, grouped, shortCommit } from '../../text/figures.ts';
import { paint } from './output.ts';
import { currentRounds, type Detail, legendOf, type RowOptions, roundCells, squadCells } from './squad-row.ts';
import { countdown, inline, moment, tallied, tokenCount } from './words.ts';

export interface BoardOptions {
  columns: number;
  rows: number;
  now: number;
  /** Makes text exactly this many columns wide. */
  fit(text: string, columns: number): string;
  widthOf(text: string): number;
}

interface Row {
  text: string;
  /** In a short window, the highest ranks go first. */
  rank: number;
}

const RANK = { header: 0, hold: 1, running: 2, phase: 3, squad: 4, legend: 5, otherPhase: 6 };
/** The columns that a squad's row needs beside its name. */
const ROOM: Record<Detail, number> = { full: 69, medium: 48, brief: 27 };
const NAME_WIDTHS = { least: 4, readable: 10, most: 28 };

/** Where a campaign stands, in at most `rows` lines. */
export function boardOf(overview: CampaignOverview, options: BoardOptions): string[] {
  const { phases, holds, fleet, isFinalizing, status } = overview;
  const running = phases.findIndex((phase) => phase.status !== 'done');
  const current = running < 0 ? phases.length : running;
  const legend = status === 'complete' ? '' : legendOf(currentRounds(overview), isStopped(status));
  const rows: Row[] = [
    ...headerOf(overview, current, options.columns).map((text) => ({ text, rank: RANK.header })),
    ...(fleet ? [{ text: paint('quiet', inline(describeFleet(fleet), 1000)), rank: RANK.legend }] : []),
    ...holds.map((hold) => ({ text: holdLine(hold, options), rank: RANK.hold })),
    ...(phases.length === 0 && status === 'running'
      ? [{ text: '  Checking the base and the plan', rank: RANK.phase }]
      : []),
    ...phases.flatMap((phase, index) => [
      {
        text: phaseLine(overview, phase),
        rank: index === current ? RANK.phase : RANK.otherPhase + Math.abs(index - current),
      },
      ...(phase.status === 'running' ? workRows(overview, options) : []),
    ]),
    ...(isFinalizing && status !== 'complete'
      ? [
          { text: `${paint('busy', '>')} ${paint('strong', 'finalization')}`, rank: RANK.phase },
          ...workRows(overview, options),
        ]
      : []),
    ...(legend ? [{ text: `  ${legend}`, rank: RANK.legend }] : []),
  ];
  const kept = new Set(rows.toSorted((a, b) => a.rank - b.rank).slice(0, options.rows));
  return rows.filter((row) => kept.has(row)).map(({ text }) => text);
}

const isStopped = (status: CampaignOverview['status']): boolean => !['running', 'crashed', 'detached'].includes(status);

function headerOf(overview: CampaignOverview, current: number, columns: number): string[] {
  const { name, status, phases, calls, tokens, worstCase } = overview;
  const standing = [
    name ?? 'campaign',
    ...(status === 'running' ? [] : [status.replace('-', ' ')]),
    ...(current < phases.length ? [`phase ${current + 1}/${phases.length}`] : []),
  ].join(' · ');
  const spend = `${counted(calls, 'call')} · ${tokenCount(tokens)}`;
  // A resume can raise the total past the bound that the plan was shown with.
  const bounded =
    worstCase &&
    calls <= worstCase.calls &&
    `${grouped(calls)} of at most ${counted(worstCase.calls, 'call')} · ${tokenCount(tokens)}`;
  const fitting = [bounded, spend].find((text) => text && standing.length + text.length + 3 < columns);
  return fitting ? [`${paint('strong', standing)} · ${fitting}`] : [paint('strong', standing), spend];
}

function holdLine(
  { model, program, until, trouble }: CampaignOverview['holds'][number],
  { now, columns }: BoardOptions,
): string {
  const end = until === null || until <= now ? 'it answers' : `${moment(until, now)} (${countdown(until - now)})`;
  const long = `Waiting for the ${trouble ? 'overload' : 'usage limit'} of ${inline(backendName({ model, program }))} until ${end}`;
  return paint('warning', long.length < columns ? long : `${trouble ? 'Overloaded' : 'Usage limit'} until ${end}`);
}

function phaseLine({ checkpoints }: CampaignOverview, { id, status, winner, objective }: PhaseOverview): string {
  const checkpoint = checkpoints.find(({ phase }) => phase === id);
  if (checkpoint) {
    const facts = `${shortCommit(checkpoint.commit)}${tallied(checkpoint.tally)}${winner ? `, won by ${winner}` : ''}`;
    return `${paint('good', '✓')} ${paint('plain', id)}  ${paint('quiet', facts)}`;
  }
  return status === 'running'
    ? `${paint('busy', '>')} ${paint('strong', id)}  ${paint('quiet', inline(objective, 100))}`
    : paint('quiet', `· ${id}`);
}

/** The squads of the running phase, and the commander's own round. */
function workRows({ squads, round, status }: CampaignOverview, options: BoardOptions): Row[] {
  const { columns, fit, widthOf } = options;
  const names = squads.map(({ lineage, generation }) => `${lineage}${generation > 0 ? ` gen ${generation}` : ''}`);
  const wanted = Math.min(Math.max(NAME_WIDTHS.least, ...names.map(widthOf)), NAME_WIDTHS.most);
  const detail =
    columns >= ROOM.full + wanted
      ? 'full'
      : columns >= ROOM.medium + Math.min(wanted, NAME_WIDTHS.readable)
        ? 'medium'
        : 'brief';
  const width = Math.max(Math.min(wanted, columns - ROOM[detail]), NAME_WIDTHS.least);
  // Half a countdown would be misread.
  const hasDeadlines = status === 'running' && columns >= ROOM.brief + width;
  const style: RowOptions = { detail, now: hasDeadlines ? options.now : null, isStopped: isStopped(status) };
  const row = (name: string, cells: string): string => `  ${paint('plain', fit(name, width))} ${cells}`;
  return [
    ...(round
      ? [
          {
            text: row('CMDR', `${round.kind} ${roundCells(round, style, round.kind)}`),
            rank: round.clock === 'ended' ? RANK.squad : RANK.running,
          },
        ]
      : []),
    ...squads.map((squad, index) => ({
      text: row(names[index] ?? '', squadCells(squad, style)),
      rank: squad.status === 'running' ? RANK.running : RANK.squad,
    })),
  ];
}
