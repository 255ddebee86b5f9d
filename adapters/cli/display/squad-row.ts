import {
  type CampaignOverview,
  type RoundOverview,
  type SquadOverview,
  STEPS,
  stepNumber,
  type UnitOverview,
} from '../../../index.ts';
import { paint, type Tone } from './output.ts';
import { countdown, inline } from './words.ts';

/** How much a row says, by the width that it has. */
export type Detail = 'full' | 'medium' | 'brief';

const MARKS = {
  launching: { tone: 'quiet', sign: '·', meaning: 'starting' },
  running: { tone: 'busy', sign: '●', meaning: 'working' },
  scoring: { tone: 'busy', sign: '○', meaning: 'scoring' },
  held: { tone: 'warning', sign: '~', meaning: 'held' },
  unfinished: { tone: 'quiet', sign: '?', meaning: 'unfinished' },
  green: { tone: 'good', sign: '✓', meaning: 'green' },
  lost: { tone: 'bad', sign: '✗', meaning: 'lost' },
  caught: { tone: 'bad', sign: '!', meaning: 'caught' },
  culled: { tone: 'quiet', sign: '-', meaning: 'culled' },
} satisfies Record<string, { tone: Tone; sign: string; meaning: string }>;

type Mark = keyof typeof MARKS;

export const CAUGHT = ['PROTECTED', 'PLACEHOLDER', 'WRONG_TOTAL'];
const SOL_SEATS = 4;
const STEP_NAME_WIDTH = Math.max(...STEPS.map((step) => step.length));

export interface RowOptions {
  detail: Detail;
  /** Null to show no deadline. */
  now: number | null;
  /** Every job has been ended, whatever its unit last reported. */
  isStopped: boolean;
}

/** What follows a squad's name: its step out of twelve, its units and its deadline. */
export function squadCells({ status, step, reason, round }: SquadOverview, options: RowOptions): string {
  if (status === 'queued') return paint('quiet', 'queued');
  if (status === 'complete') return paint('good', 'finalist');
  if (status !== 'running')
    return (
      paint('warning', status === 'cut' ? 'interrupted' : status.replace('-', ' ')) +
      (reason && paint('quiet', `: ${inline(reason)}`))
    );
  const done = step ? stepNumber(step) : 0;
  const bar = paint('busy', '━'.repeat(done)) + paint('quiet', '─'.repeat(STEPS.length - done));
  const position = `${String(done).padStart(2)}/${STEPS.length}`;
  const cells = {
    full: [bar, position, (step ?? '').padEnd(STEP_NAME_WIDTH)],
    medium: [position, (step ?? '').padEnd(STEP_NAME_WIDTH)],
    brief: [position],
  }[options.detail];
  return [...cells, ...(round ? [roundCells(round, options, step)] : [])].join(' ');
}

export function roundCells(round: RoundOverview, { detail, now, isStopped }: RowOptions, step: string | null): string {
  const marks = round.units
    .map((unit, seat) => (seat === SOL_SEATS ? ' ' : '') + painted(markOf(unit, isStopped)))
    .join('');
  const kind = detail === 'brief' || round.kind === step || round.clock === 'ended' ? '' : `${round.kind}, `;
  if (round.deadline === null || now === null) return marks;
  const left = countdown(round.deadline - now);
  const tone = round.clock === 'warned' ? 'warning' : 'plain';
  if (detail === 'brief') return `${marks} ${paint(tone, left)}`;
  return `${marks}  ${paint(tone, `${kind}${round.clock === 'open' ? 'ends' : 'cull'} in ${left}`)}`;
}

/** The commander's own latest round, and that of each running squad. */
export const currentRounds = ({ round, squads }: CampaignOverview): RoundOverview[] =>
  [round, ...squads.map((squad) => (squad.status === 'running' ? squad.round : null))].flatMap((each) => each ?? []);

/** Explains only the marks that are on show. */
export function legendOf(rounds: RoundOverview[], isStopped: boolean): string {
  const shown = new Set(rounds.flatMap(({ units }) => units.map((unit) => markOf(unit, isStopped))));
  return (Object.keys(MARKS) as Mark[])
    .filter((mark) => shown.has(mark))
    .map((mark) => `${painted(mark)} ${paint('quiet', MARKS[mark].meaning)}`)
    .join('  ');
}

const painted = (mark: Mark): string => paint(MARKS[mark].tone, MARKS[mark].sign);

function markOf({ state, result }: UnitOverview, isStopped: boolean): Mark {
  if (state !== 'done') return isStopped ? 'unfinished' : state;
  if (result?.status === 'GREEN') return 'green';
  if (result?.status === 'CULLED') return 'culled';
  return CAUGHT.includes(result?.status ?? '') ? 'caught' : 'lost';
}
