import { join } from 'node:path';
import type { UnitInput, UnitReport } from '../../machines/round/protocol.ts';
import { STANDARD_MODELS, tierOf } from '../../machines/round/roster.ts';
import type { Caller, Request } from '../agents/caller.ts';
import { placeVariables } from '../agents/environment.ts';
import type { EffectScope } from '../host/effects.ts';
import type { AgentResult } from '../ports/agents.ts';
import type { Clock } from '../ports/clock.ts';
import { type Contest, type Frozen, failed } from './contest.ts';
import type { RoundEvidence } from './evidence.ts';

const ASKS_PER_UNIT = 2;
const LONGEST_REASON = 400;
const MOST_DROPPED_PATHS = 20;

export interface UnitSetting<Task> {
  contest: Contest<Task>;
  caller: Caller;
  clock: Clock;
  evidence: RoundEvidence;
}

/** Runs one unit to its end and freezes what it made. */
export async function runUnit<Task>(
  setting: UnitSetting<Task>,
  input: UnitInput<Task>,
  report: (event: UnitReport) => void,
  scope: EffectScope,
): Promise<void> {
  const { caller, clock, evidence } = setting;
  const { unit } = input;
  const request = requestOf(setting, input, scope, (state, at) => report({ type: 'UNIT_MOVED', unit, state, at }));
  const result = input.cut ? await caller.cut(request, scope) : (await caller.call(request, scope)).result;
  evidence.keepResponse(unit, result);
  const frozen = result && (await freeze(setting.contest, input, result));
  report({
    type: 'UNIT_RETURNED',
    unit,
    entry: frozen?.entry ?? null,
    at: result?.finishedAt ?? clock.now(),
    tokens: result?.tokens ?? 0,
    contextTokens: result?.contextTokens ?? 0,
    dropped: frozen?.dropped?.slice(0, MOST_DROPPED_PATHS) ?? [],
  });
}

function requestOf<Task>(
  { contest, evidence }: UnitSetting<Task>,
  { spec, unit }: UnitInput<Task>,
  scope: EffectScope,
  onMove: Request['onMove'],
): Request {
  const { model, effort } = STANDARD_MODELS[tierOf(spec.roster, unit)];
  return {
    role: 'unit',
    model,
    folder: join(evidence.folder, 'units', unit),
    asks: ASKS_PER_UNIT,
    onMove,
    complain: (result) => (result.status === 'answered' && contest.isMalformed?.(spec, result) ? 'malformed' : null),
    async prepare() {
      const { candidatePath, junitPath, confinement, ...seating } = await contest.seat(spec, unit, scope);
      return {
        ...seating,
        effort,
        promptPath: evidence.promptPath,
        // The latest moment at which a watched unit could still be running.
        timeoutMs: spec.clock.timeoutMs + spec.clock.cullAfterMs,
        confinement: confinement && { ...confinement, readable: [...confinement.readable, evidence.warningFolder] },
        env: {
          ...placeVariables(spec.place),
          CAMPAIGN_ROUND: spec.kind,
          CAMPAIGN_UNIT: unit,
          CAMPAIGN_CANDIDATE_PATH: candidatePath,
          CAMPAIGN_WARNING_PATH: evidence.warningPath(unit),
          ...(junitPath && { CAMPAIGN_JUNIT_PATH: junitPath }),
        },
      };
    },
  };
}

async function freeze<Task>(
  contest: Contest<Task>,
  { spec, unit }: UnitInput<Task>,
  result: AgentResult,
): Promise<Frozen> {
  if (result.status === 'answered') return contest.freeze(spec, unit, result);
  if (result.status === 'timeout') return failed('TIMEOUT', 'It ran past the last possible deadline.');
  return failed(result.status === 'limited' ? 'LIMITED' : 'CRASH', result.message.slice(0, LONGEST_REASON));
}
