import type { CampaignOverview, UnitOverview } from '../../machines/overview/overview.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import { isCounted } from '../../machines/overview/standing.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import { outcomeOf } from '../../machines/round/result.ts';
import { formatTally, type Tally } from '../../machines/round/tally.ts';
import type { Decision, Frontier } from '../../machines/succession/frontier.ts';
import { counted, grouped } from '../text/figures.ts';
import { type Chapter, choiceOf, entriesOf, FINALIZATION, type FindingLog, type Lane } from './history.ts';
import type { FileDiff } from './patches.ts';
import type { RoundLog } from './round-log.ts';

// The words that both formats share. They are plain text, which each format has yet to escape.

export type Label = { word: string; tone: 'good' | 'bad' | 'open' | 'plain' };

const STATUSES: Record<string, string> = {
  RED: 'red',
  BUILD_FAIL: 'does not build',
  CRASH: 'crashed',
  TIMEOUT: 'timed out',
  NO_TALLY: 'no test result',
  WRONG_TOTAL: 'wrong test total',
  CULLED: 'culled',
  UNFINISHED: 'unfinished',
  NO_OUTPUT: 'no change',
  PLACEHOLDER: 'left a placeholder',
  PROTECTED: 'changed a protected file',
  INCOMPLETE: 'incomplete',
  TOO_LARGE: 'too large',
  IMPOSSIBLE: 'called it impossible',
  MALFORMED: 'unusable answer',
  LIMITED: 'usage limit',
};

const DECISIONS: Record<Decision, string> = {
  closed: 'succeeded',
  retired: 'stopped, since another won',
  minted: 'unfinished',
  deferred: 'nothing to build on',
  paused: 'paused',
  exhausted: 'the last allowed',
};

export const instant = (time: number): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export const tallyText = (tally: Tally | null): string =>
  isCounted(tally) ? `${formatTally(tally)}${tally.metric === null ? '' : ` metric=${tally.metric}`}` : '';

/** The tests of a harness have to fail, so it is never called green. */
const isVetted = ({ overview }: RoundLog): boolean => isReview(overview) || overview.kind === 'harness';

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${Number((ms / 1000).toFixed(1))}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function campaignLabel({ status }: CampaignOverview): Label {
  const isBad = ['failed', 'refused', 'crashed', 'not-achieved'].includes(status);
  return { word: status.replace('-', ' '), tone: status === 'complete' ? 'good' : isBad ? 'bad' : 'open' };
}

export const checkpointOf = ({ checkpoints }: CampaignOverview, { title }: Pick<Chapter, 'title'>) =>
  checkpoints.find(({ phase }) => (phase ?? FINALIZATION) === title);

export function laneLabel(chapter: Chapter, lane: Lane): Label & { reason: string } {
  const [disqualified] = entriesOf(lane, 'finalist.disqualified');
  if (disqualified) return { word: 'disqualified', tone: 'bad', reason: disqualified.reason };
  // A successor's rounds come after its parent's ending.
  const last = lane.entries.findLast(({ type }) => type === 'squad.ended' || type === 'round');
  if (last?.type !== 'squad.ended') return { word: 'unfinished', tone: 'open', reason: '' };
  const { status, reason } = last;
  if (status !== 'complete')
    return { word: status === 'cut' ? 'interrupted' : status, tone: status === 'blocked' ? 'bad' : 'open', reason };
  const hasWon = choiceOf(chapter)?.from === lane.lineage;
  return { word: hasWon ? 'winner' : 'finalist', tone: hasWon ? 'good' : 'plain', reason };
}

/** A choice is not the last word: a repair, an integration or a synthesis replaces what was chosen. */
export function laterChanges(lane: Lane | undefined): string {
  const entries = lane?.entries ?? [];
  const changes = entries
    .slice(entries.findLastIndex(({ type }) => type === 'winner.chosen') + 1)
    .flatMap((entry) => (entry.type === 'round' ? entry.overview : []))
    .filter(({ kind, champion }) => champion && (kind === 'repair' || kind === 'integrate'))
    .map(({ kind, champion }) => `unit ${champion} of the ${kind} round`);
  return changes.length > 0 ? `The code was then changed by ${changes.join(', then by ')}.` : '';
}

export const isStanding = ({ settled }: FindingLog): boolean => !settled || settled.outcome === 'set-aside';

export function findingLabel({ settled }: FindingLog): Label {
  if (!settled) return { word: 'unsettled', tone: 'bad' };
  if (settled.by === 'user') return { word: 'dismissed by the user', tone: 'plain' };
  if (settled.outcome === 'set-aside') return { word: 'set aside, not fixed', tone: 'bad' };
  return { word: settled.outcome.replace('-', ' '), tone: settled.outcome === 'repaired' ? 'good' : 'plain' };
}

export function unitLabel(round: RoundLog, { result, state }: UnitOverview): Label {
  if (!result) return { word: state === 'held' ? 'held' : 'unfinished', tone: 'open' };
  if (isGreen(result)) return { word: isVetted(round) ? 'usable' : tallyText(result.tally) || 'green', tone: 'good' };
  const outcome = isCounted(result.tally) ? outcomeOf(result) : result.status;
  return { word: STATUSES[outcome] ?? outcome, tone: result.status === 'CULLED' ? 'plain' : 'bad' };
}

export const roundName = ({ overview: { kind, place } }: RoundLog): string =>
  `${kind}${place.generation > 0 ? `, generation ${place.generation}` : ''}`;

export function roundSummary(round: RoundLog): string {
  const { units } = round.overview;
  const greens = units.filter(({ result }) => result && isGreen(result)).length;
  const length = round.ranking ? `in ${duration(round.lastEventAt - round.startedAt)}` : 'so far';
  return `${greens} of ${units.length} ${isVetted(round) ? 'usable' : 'green'} ${length}`;
}

export const markText = (
  { startedAt, units: logs }: RoundLog,
  { kind, at, units }: RoundLog['marks'][number],
): string =>
  `${kind === 'pass' ? `first ${logs.get(units[0] ?? '')?.model} pass` : kind.replace('withdrawal', 'called off')} at ${duration(Math.max(at - startedAt, 0))}${units.length > 0 ? ` (${units.join(', ')})` : ''}`;

export function changeSummary(files: FileDiff[]): string {
  if (files.length === 0) return 'no change';
  const sum = (key: 'added' | 'removed'): string => grouped(files.reduce((total, file) => total + file[key], 0));
  return `${counted(files.length, 'file')}, +${sum('added')} −${sum('removed')}`;
}

export function frontierSummary({ generation, runs, unmovedStreak }: Frontier): string {
  const last = runs.at(-1);
  const streak = unmovedStreak > 0 ? `, ${unmovedStreak} in a row without progress` : '';
  return `generation ${generation}${last ? `, ${DECISIONS[last.decision]}` : ''}${streak}`;
}

export const frontierClaims = ({ banked, ruledOut, lapsed }: Frontier): [string, string][] =>
  Object.entries({ Reached: banked, 'Ruled out': ruledOut, Lapsed: [...lapsed.banked, ...lapsed.ruledOut] }).flatMap(
    ([kind, claims]) => claims.map(({ text }): [string, string] => [kind, text]),
  );

export const DIFFERENCE_HEADS = ['Probe', 'Units', 'Output', 'As the objective asks'];
