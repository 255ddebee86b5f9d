import type { AgentOutcome } from '../../actors/ports/agents.ts';
import { asObject, asText, type JsonObject, sumOf } from '../text/json.ts';
import { invokeClaude } from './claude-flags.ts';
import { claudeUsage } from './claude-usage.ts';
import type { Dialect, Request, Transcript } from './dialect.ts';
import { answerOutcome, errorOutcome } from './outcomes.ts';

/** The model kept missing the schema. That is a malformed answer, and the backend is well. */
const MISSED_SCHEMA = 'error_max_structured_output_retries';

/** `claude -p`, which `claudex` wraps. */
export const claude: Dialect = {
  invoke: invokeClaude,
  read: readEvents,
  isAtWork: ({ type, subtype }) =>
    type === 'assistant' || type === 'user' || (type === 'system' && (subtype === 'init' || subtype === 'api_retry')),
};

function readEvents(objects: JsonObject[], finishedAt: number, request: Request = {}): Transcript | undefined {
  const events = objects.filter(isEvent);
  const last = events.at(-1);
  if (!last) return undefined;
  const result = events.findLast((event) => event.type === 'result');
  const isRetrying = last.subtype === 'api_retry';
  return {
    ...claudeUsage(events, result, request.model),
    expectedExit: result?.subtype === MISSED_SCHEMA ? 1 : 0,
    outcome: result && readResult(result, events, finishedAt),
    retrying: isRetrying
      ? errorOutcome(`API Error: ${last.error_status} ${asText(last.error)}`, finishedAt)
      : undefined,
  };
}

const isEvent = (object: JsonObject): boolean =>
  (object.type === 'result' && ['subtype', 'is_error', 'result'].some((key) => key in object)) ||
  (object.type === 'system' && 'subtype' in object) ||
  (object.type === 'assistant' && typeof object.message === 'object') ||
  object.type === 'rate_limit_event';

function readResult(result: JsonObject, events: JsonObject[], finishedAt: number): AgentOutcome {
  const subtype = asText(result.subtype);
  const text = asText(result.result);
  if (subtype === MISSED_SCHEMA) return { status: 'answered', text };
  // An API failure has the subtype "success".
  if (!result.is_error && !subtype.startsWith('error'))
    return answerOutcome(text, finishedAt, result.structured_output);

  const rateLimit = asObject(events.findLast((event) => event.type === 'rate_limit_event')?.rate_limit_info);
  const isRejected = rateLimit.status === 'rejected';
  const resetsAt = isRejected ? sumOf(rateLimit, ['resetsAt']) * 1000 || null : null;
  const errors = Array.isArray(result.errors) ? result.errors.map(asText).join(' ') : '';
  const message = text || errors || `The program reported an error (${result.api_error_status ?? subtype}).`;
  const httpStatus = result.api_error_status;
  return errorOutcome(message, finishedAt, {
    limit: isRejected || httpStatus === 429 ? { resetsAt } : undefined,
    httpStatus,
  });
}
