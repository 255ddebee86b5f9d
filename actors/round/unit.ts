import { isQuestion, quoting, quotingUnchanged } from '../../machines/overview/losses.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import type { UnitInput, UnitReport } from '../../machines/round/protocol.ts';
import { type Models, tierOf } from '../../machines/round/roster.ts';
import type { Caller, Inquiry } from '../agents/caller.ts';
import { placeVariables } from '../agents/environment.ts';
import type { EffectScope } from '../host/effects.ts';
import type { Clock } from '../ports/clock.ts';
import type { AgentReturn, Frozen } from '../ports/worker.ts';
import { shortlist } from '../records/dropped.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { type Answer, type Contest, failed, withWords, wordsIn } from './contest.ts';
import { keepResponse, promptKey, wordsKey } from './round-files.ts';

const ASKS_PER_UNIT = 2;
const LONGEST_REASON = 400;

interface UnitTools<Task> {
  contest: Contest<Task>;
  caller: Caller;
  clock: Clock;
  evidence: EvidenceFolder;
  models: Models;
}

export const warningKey = (round: string, unit: string): string => `${round}/warnings/warning_${unit}.txt`;

/** Runs one unit to its end, and reports what it handed in. */
export async function runUnit<Task>(
  { contest, caller, clock, evidence, models }: UnitTools<Task>,
  { spec, unit, cut, keepsWork }: UnitInput<Task>,
  report: (event: UnitReport) => void,
  scope: EffectScope,
): Promise<void> {
  const inquiry: Inquiry = {
    key: `${spec.key}/units/${unit}`,
    order: {
      role: 'unit',
      ...models[tierOf(spec.roster, unit)],
      ...contest.setting(spec),
      // The latest moment at which a watched unit could still be running.
      timeoutMs: spec.clock.timeoutMs + spec.clock.cullAfterMs,
      warning: warningKey(spec.key, unit),
      env: { ...placeVariables(spec.place), CAMPAIGN_ROUND: spec.kind, CAMPAIGN_UNIT: unit },
    },
    prompt: () => evidence.read(promptKey(spec.key)) ?? '',
    asks: ASKS_PER_UNIT,
    complain: (result) => (result.status === 'answered' && contest.isMalformed?.(spec, result) ? 'malformed' : null),
    onMove: (state, at) => report({ type: 'UNIT_MOVED', unit, state, at }),
  };
  const result = cut ? await caller.cut(inquiry, scope) : (await caller.call(inquiry, scope)).result;
  keepResponse(evidence, spec.key, unit, result);
  const entered =
    result && (result.status === 'answered' ? await contest.entryOf(spec, unit, result) : failureOf(result));
  const answer = result?.status === 'answered' && !isReview(spec) ? result : undefined;
  const frozen = entered && answer ? withWords(entered, answer) : entered;
  if (answer && frozen && 'candidate' in frozen.entry) {
    const words = wordsIn(answer);
    // These go with its reason, should it fail.
    if (frozen.entry.candidate === inquiry.order.layout?.tree)
      evidence.write(wordsKey(spec.key, unit), quotingUnchanged('', words));
    else if (isQuestion(words)) evidence.write(wordsKey(spec.key, unit), quoting('', words));
  }
  const isKept = cut && !result && keepsWork && contest.startsRepairs;
  const unfinished = isKept ? await caller.salvage(inquiry) : result?.status === 'timeout' ? result.frozen : undefined;
  report({
    type: 'UNIT_RETURNED',
    unit,
    entry: frozen?.entry ?? null,
    ...(unfinished && 'candidate' in unfinished.entry && { left: unfinished.entry }),
    at: result?.finishedAt ?? clock.now(),
    tokens: result?.tokens ?? 0,
    contextTokens: result?.contextTokens ?? 0,
    dropped: shortlist((unfinished ?? frozen)?.dropped ?? []),
  });
}

function failureOf(result: Exclude<AgentReturn, Answer>): Frozen {
  if (result.status === 'timeout') return failed('TIMEOUT', 'It ran past the last possible deadline.');
  return failed(result.status === 'limited' ? 'LIMITED' : 'CRASH', result.message.slice(0, LONGEST_REASON));
}
