import type { CampaignEvent } from '../../machines/commander/events.ts';
import type { Place } from '../../machines/round/result.ts';
import type { Timed } from '../../machines/time.ts';
import { type RoundLog, recordInRound, startRoundLog } from './round-log.ts';

export type EventOf<Type extends CampaignEvent['type']> = Timed<Extract<CampaignEvent, { type: Type }>>;

export type LaneEntry =
  | RoundLog
  | EventOf<
      'gate.ran' | 'candidates.differed' | 'winner.chosen' | 'squad.ended' | 'finalist.disqualified' | 'campaign.noted'
    >;

export interface FindingLog {
  raised: EventOf<'finding.raised'>;
  /** The lineage whose code it concerns, or null for the commander's. */
  lineage: string | null;
  settled: EventOf<'finding.settled'> | null;
}

/** What one lineage, or the commander, did in a phase. */
export interface Lane {
  lineage: string | null;
  entries: LaneEntry[];
  /** Calls of its SL, or of the CMDR. */
  decisions: { calls: number; tokens: number };
}

export interface Chapter {
  /** The phase's id, or one of the two titles below, which no id can equal. */
  title: string;
  lanes: Map<string | null, Lane>;
  findings: Map<string, FindingLog>;
}

export const PREPARATION = 'Before the first phase';
export const FINALIZATION = 'Final review';

/** What an overview forgets: every round, verdict and finding, by phase and lineage. One pass over the journal. */
export function historyOf(events: Timed<CampaignEvent>[]): Chapter[] {
  const chapters = new Map<string, Chapter>();
  const rounds = new Map<string, RoundLog>();
  const raised = new Map<string, FindingLog['raised']>();
  const fleet = events.find((event) => event.type === 'fleet.seated')?.fleet ?? null;
  let current = PREPARATION;
  let findingsAtSequel = new Map<string, Chapter['findings']>();
  const chapterOf = (title = current): Chapter =>
    ensure(chapters, title, () => ({ title, lanes: new Map(), findings: new Map() }));
  const laneOf = ({ phase, lineage }: Omit<Place, 'generation'> = {}): Lane =>
    ensure(chapterOf(phase).lanes, lineage ?? null, () => ({
      lineage: lineage ?? null,
      entries: [],
      decisions: { calls: 0, tokens: 0 },
    }));

  for (const event of events) {
    switch (event.type) {
      case 'phase.started':
      case 'replay.started':
      case 'campaign.finalizing':
        current = ('phase' in event && event.phase) || FINALIZATION;
        chapterOf();
        break;
      case 'campaign.continued':
        // What was found in work that was given up is not about the result.
        if (event.givesUp)
          for (const each of chapters.values()) each.findings = new Map(findingsAtSequel.get(each.title));
        else findingsAtSequel = new Map([...chapters].map(([title, { findings }]) => [title, new Map(findings)]));
        break;
      case 'squad.started':
        laneOf(event.place);
        break;
      case 'round.started': {
        const log = startRoundLog(event, fleet);
        rounds.set(event.round, log);
        laneOf(event.place).entries.push(log);
        break;
      }
      case 'decision.made': {
        const { decisions } = laneOf(event.place);
        decisions.calls += 1;
        decisions.tokens += event.tokens;
        break;
      }
      case 'finding.raised':
      case 'finding.settled': {
        if (event.type === 'finding.settled' && event.by === 'user') break;
        if (event.type === 'finding.raised') raised.set(event.finding, event);
        const source = raised.get(event.finding);
        const lineage = event.place.lineage ?? null;
        const settled = event.type === 'finding.settled' ? event : null;
        // One defect can be settled in a squad, and again in the commander's repair of another's code.
        const key = `${lineage}/${event.finding}`;
        if (source) chapterOf(event.place.phase).findings.set(key, { raised: source, lineage, settled });
        break;
      }
      case 'finalist.disqualified':
        laneOf(event).entries.push(event);
        break;
      case 'gate.ran':
      case 'candidates.differed':
      case 'winner.chosen':
      case 'squad.ended':
      case 'campaign.noted':
        laneOf(event.place).entries.push(event);
        break;
      default: {
        const log = 'round' in event && rounds.get(event.round);
        if (log) recordInRound(log, event);
      }
    }
  }
  // The user's ruling holds for every copy of a finding, and outlasts any other.
  const dismissals = events.filter((event) => event.type === 'finding.settled').filter(({ by }) => by === 'user');
  for (const log of [...chapters.values()].flatMap(({ findings }) => [...findings.values()]))
    log.settled = dismissals.find(({ finding }) => finding === log.raised.finding) ?? log.settled;
  return [...chapters.values()];
}

export const entriesOf = <Type extends LaneEntry['type']>(lane: Lane | undefined, type: Type) =>
  (lane?.entries ?? []).filter((entry): entry is Extract<LaneEntry, { type: Type }> => entry.type === type);

export const roundsOf = ({ lanes }: Chapter): RoundLog[] =>
  [...lanes.values()].flatMap((lane) => entriesOf(lane, 'round'));

/** The commander's choice among the finalists. */
export const choiceOf = ({ lanes }: Chapter): EventOf<'winner.chosen'> | undefined =>
  entriesOf(lanes.get(null), 'winner.chosen').at(-1);

function ensure<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}
