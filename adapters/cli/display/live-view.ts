import { stripVTControlCharacters } from 'node:util';
import truncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { CampaignOverview } from '../../../index.ts';
import { boardOf } from './board.ts';
import { paint } from './output.ts';
import type { ProgressView } from './plain-view.ts';
import { type StoryLine, storyOf } from './story.ts';
import { timeOfDay } from './words.ts';

const FRAME_MS = 50;
const TALLEST_BOARD = 16;
const NARROWEST_WITH_TIMES = 60;
const ONE_COLUMN_EACH = /^[ -~·…━─●○✓✗]*$/;
const ERASE_LINE_END = '\x1b[K';
const ERASE_BELOW = '\x1b[J';

/**
 * The story scrolls by, and a board stays below it. The cursor rests on the blank line above the board, so that the
 * board can be erased however a resize has rewrapped it, and a crash leaves no terminal mode to restore.
 */
export function createLiveView(terminal: NodeJS.WriteStream = process.stdout): ProgressView {
  let overview: CampaignOverview | undefined;
  let story: string[] = [];
  let shown = '';
  let timer: { handle: NodeJS.Timeout; at: number } | undefined;
  // Some terminals report a size of 0.
  const columns = (): number => terminal.columns || 80;

  function draw(): void {
    clearTimeout(timer?.handle);
    timer = undefined;
    const now = Date.now();
    const board = overview ? boardOf(overview, { ...roomForBoard(), now, fit, widthOf }) : [];
    const below = board.map((line) => `\n${cut(line, columns() - 1)}${ERASE_LINE_END}`).join('');
    if (story.length > 0 || below !== shown) {
      const above = story.length > 0 ? `${ERASE_BELOW}${story.join('\n')}\n` : '';
      const back = board.length > 0 ? `\x1b[${board.length}A` : '';
      terminal.write(`\r${above}${ERASE_LINE_END}${below}${ERASE_BELOW}${back}\r`);
    }
    [story, shown] = [[], below];
    if (overview && hasCountdown(overview)) drawIn(1000 - (now % 1000));
  }

  function drawIn(ms: number): void {
    const at = Date.now() + ms;
    if (timer && timer.at <= at) return;
    clearTimeout(timer?.handle);
    timer = { handle: setTimeout(draw, ms), at };
  }

  // The last column stays free: erasing from it would take its character too.
  const roomForBoard = () => ({
    columns: columns() - 1,
    rows: Math.max(Math.min((terminal.rows || 24) - 1, TALLEST_BOARD), 1),
  });

  function redraw(): void {
    shown = '';
    drawIn(FRAME_MS);
  }

  terminal.on('resize', redraw);
  return {
    show(event, latest) {
      overview = latest.status === 'running' ? latest : undefined;
      // The board shows a round's start and a long job, and shows them better.
      if (event.type !== 'round.started' && event.type !== 'job.running')
        story.push(...storyOf(event, latest).flatMap((line) => wrapped(line, event.time, columns())));
      drawIn(FRAME_MS);
    },
    close() {
      terminal.off('resize', redraw);
      overview = undefined;
      draw();
    },
  };
}

const hasCountdown = ({ round, squads, holds, jobs }: CampaignOverview): boolean =>
  jobs.length > 0 ||
  holds.some(({ until }) => until !== null) ||
  [round, ...squads.map((squad) => squad.round)].some((each) => each?.deadline);

/** Measuring by grapheme would be most of the cost of a frame, and most lines have no need of it. */
function widthOf(text: string): number {
  const bare = stripVTControlCharacters(text);
  return ONE_COLUMN_EACH.test(bare) ? bare.length : stringWidth(bare);
}

const cut = (text: string, columns: number): string => (widthOf(text) > columns ? truncate(text, columns) : text);

function fit(text: string, columns: number): string {
  const short = cut(text, columns);
  return short + ' '.repeat(Math.max(columns - widthOf(short), 0));
}

function wrapped({ tone, text, isDetail }: StoryLine, time: number, columns: number): string[] {
  const stamp = columns < NARROWEST_WITH_TIMES ? '' : `${timeOfDay(time)} `;
  const margin = ' '.repeat(stamp.length + (isDetail ? 2 : 0));
  return wrapAnsi(text, Math.max(columns - margin.length - 2, 1), { hard: true })
    .split('\n')
    .map((part, index) => (index > 0 ? `${margin}  ` : isDetail ? margin : paint('quiet', stamp)) + paint(tone, part));
}
