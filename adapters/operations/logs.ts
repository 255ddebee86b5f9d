import { storedCampaign } from '../../actors/campaign/opening.ts';
import type { SavedState } from '../../actors/ports/store.ts';
import { CampaignError } from '../../machines/errors.ts';
import { type JobRecord, readRecord } from '../jobs/record.ts';
import { attemptFolder, type FoundAgent, findAgents, hasAttempt } from '../logs/agent-index.ts';
import { type AgentSummary, isAwaited, keptAnswer, summaryOf, type Watched } from '../logs/agent-summary.ts';
import { type Following, stepsOfJob } from '../logs/attempt-steps.ts';
import { changesIn } from '../logs/changes.ts';
import { type AgentStep, step } from '../logs/formats/steps.ts';
import { numericFleetIn } from '../logs/numeric-fleet.ts';
import { readable } from '../logs/step-reader.ts';
import { isChosen, parseUnitChoice, requireKnownWords, type UnitChoice } from '../logs/unit-choice.ts';
import { readSavedState } from '../store/snapshot-file.ts';
import type { CampaignLocator } from '../store/state-home.ts';
import { readStatus } from './status.ts';

export interface AgentLocator extends CampaignLocator {
  /** Such as `3`, `sl`, `cmdr` or `fast/generate/03`. */
  unit?: string;
}

export interface LogOptions extends AgentLocator, Following {}

/** `agent` comes before the steps, and `end` after them. `waiting` means that no such agent has started yet. */
export type LogEntry =
  AgentStep | { type: 'waiting' } | { type: 'attempt'; number: number } | ({ type: 'agent' | 'end' } & AgentSummary);

/** The agents that `unit` fits. Without it: those of the steps in which any is at work, or else of the latest round. */
export function listAgents({ unit, ...locator }: AgentLocator = {}): AgentSummary[] {
  const choice = parseUnitChoice(unit);
  const campaign = open(locator);
  const found = chosenIn(campaign, choice);
  const agents = found.map((agent) => ({ ...agent, summary: summaryOf(campaign, agent) }));
  const active = agents.filter(({ summary }) => summary.status === 'working' || summary.status === 'waiting');
  const latestRound = agents.findLast((agent) => /^\d/.test(agent.unit));
  const steps = new Set((active.length > 0 ? active : [latestRound, agents.at(-1)]).map((agent) => agent?.folder));
  const order = [...new Set(found.map(({ folder }) => folder))];
  return agents
    .filter(({ folder }) => unit || steps.has(folder))
    .sort((a, b) => order.indexOf(a.folder) - order.indexOf(b.folder) || (a.key < b.key ? -1 : 1))
    .map(({ summary }) => summary);
}

/** The steps of the latest agent that `unit` fits, over all its attempts. It changes nothing. Aborting rejects. */
export async function* readLogs({ unit, follow, signal, ...locator }: LogOptions = {}): AsyncGenerator<LogEntry> {
  const choice = parseUnitChoice(unit);
  const { state } = open(locator);
  let agent: FoundAgent | undefined;
  let isWaiting = false;
  for await (const _ of changesIn(state, signal)) {
    const campaign = open({ state });
    agent = chosenIn(campaign, choice).at(-1);
    if (agent && (agent.startedAt !== null || !follow)) {
      yield { type: 'agent', ...summaryOf(campaign, agent) };
      break;
    }
    if (!follow || campaign.status !== 'running') throw noAgent(unit, campaign);
    if (!isWaiting) yield { type: 'waiting' };
    isWaiting = true;
  }
  if (!agent) return;
  yield* attemptsOf(state, agent, { follow, signal });
  yield { type: 'end', ...summaryOf(open({ state }), agent) };
}

async function* attemptsOf(state: string, agent: FoundAgent, following: Following): AsyncGenerator<LogEntry> {
  for (let number = 1; hasAttempt(state, agent.key, number); number++) {
    const folder = attemptFolder(state, agent.key, number);
    const hasNext = (): boolean => hasAttempt(state, agent.key, number + 1);
    /** Waits for as long as the campaign wants this attempt's answer. */
    async function newJob(shown: string | undefined): Promise<JobRecord | undefined> {
      const found = () => [readRecord(folder)].find((job) => job && job.token !== shown);
      for await (const _ of following.follow ? changesIn(state, following.signal) : [])
        if (found() || hasNext() || !isAwaited(open({ state }), agent)) break;
      return found();
    }
    if (number > 1) yield { type: 'attempt', number };
    let shown: string | undefined;
    // A resume starts a job that was stopped anew, in the same folder.
    for (let job = await newJob(shown); job; job = await newJob(shown)) {
      if (shown) yield { type: 'attempt', number };
      shown = job.token;
      let last: AgentStep | undefined;
      for await (last of stepsOfJob(job, following)) yield last;
      if (last?.type === 'answer') break;
    }
    // An agent that is no process has no log.
    if (!shown && !hasNext()) yield* step('answer', keptAnswer(state, agent) ?? '').map(readable);
  }
}

function open(locator: CampaignLocator): Watched {
  const numeric = locator.state === undefined ? undefined : numericFleetIn(locator.state);
  if (numeric) return numeric;
  const overview = readStatus(locator);
  const { settings } = storedCampaign(readSavedState(overview.state) as SavedState, overview.state).extras;
  return { ...overview, settings };
}

function chosenIn(campaign: Watched, choice: UnitChoice): FoundAgent[] {
  const agents = findAgents(campaign);
  requireKnownWords(choice, campaign, agents);
  return agents.filter((agent) => isChosen(choice, agent));
}

function noAgent(unit: string | undefined, { status }: Watched): CampaignError {
  const none = unit ? `No agent ${JSON.stringify(unit.slice(0, 200))} has started` : 'No agent has started';
  return new CampaignError(
    'BAD_INPUT',
    status === 'running'
      ? `${none} yet. Add --follow to wait for it.`
      : `${none}, and the campaign is not running (${status}). "campaign logs" lists its latest agents.`,
  );
}
