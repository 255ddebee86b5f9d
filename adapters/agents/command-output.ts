import { stripVTControlCharacters } from 'node:util';
import type { AgentOutcome } from '../../actors/ports/agents.ts';
import type { CommandProgram } from '../../machines/round/programs.ts';
import type { Usage } from '../../machines/round/usage.ts';
import { asObject, type JsonObject, sumOf } from '../text/json.ts';
import { plainText } from '../text/plain-text.ts';
import { type Report, reportsIn, select } from './command/events.ts';
import { objectsIn } from './command/json-in-text.ts';
import { type Printed, spentOf, type Transcript } from './dialect.ts';
import { errorOutcome, isErrorMessage } from './outcomes.ts';

/** As in `[ERROR] ...`, `litellm.RateLimitError: ...`, `HTTP Error 429` and `429: ...`. */
const ERROR_LINE =
  /^\W?(?:[\w.-]+:? )?(?:[\w.]*(?:error|exception|fatal)[\]:]|(?:error|http|status)\W{1,2}\d{3}\b)|^\d{3}:/i;

/** Undefined for plain text that has neither the JSON that was asked for nor a provider's refusal at its end. */
export function readOutput(program: CommandProgram, printed: Printed): Transcript | undefined {
  const { stderr, finishedAt, request } = printed;
  // A program that highlights its JSON puts colours between the keys.
  const stdout = stripVTControlCharacters(printed.stdout);
  const keys = Object.keys(asObject(asObject(request.schema).properties));
  const found = objectsIn(stdout);
  const objects = found.map(({ value }) => value);
  const usage = usageIn(objects, program.tokens);
  const tokens = usage ? spentOf(usage) : 0;
  const spent = { tokens, contextTokens: tokens, ...(usage && { usage }) };
  const answered = (text: string, structured: unknown): Transcript => ({
    ...spent,
    outcome: { status: 'answered', text, ...(structured !== undefined && { structured }) },
  });

  const bare = program.answer ? undefined : bestFit(objects, keys);
  if (bare) return answered(stdout, bare);
  const reports = reportsIn(objects, program.answer);
  const last = reports.findLast((report) => 'error' in report || ('words' in report && report.words.trim()));
  const nested = bestFit(reports.flatMap(objectsOf), keys);
  // Prose may quote an object that looks like an event.
  const isEvents = program.answer || found.reduce((sum, { length }) => sum + length, 0) > stdout.length / 2;
  const words = last && 'words' in last ? last.words : '';
  if (isEvents && last && 'error' in last) return { ...spent, retrying: failureOf(last.error, printed) };
  if (nested) return answered(words || stdout, nested);
  if (isEvents && isErrorMessage(words)) return { ...spent, retrying: errorOutcome(words, finishedAt) };
  const refusal = refusalAtEndOf(stdout.trim() || stderr, finishedAt);
  if (refusal) return { ...spent, retrying: refusal };
  return (isEvents && words) || usage ? answered(words || stdout, undefined) : undefined;
}

function objectsOf(report: Report): JsonObject[] {
  const held = 'words' in report ? report.words : 'value' in report ? report.value : '';
  return typeof held === 'string' ? objectsIn(held).map(({ value }) => value) : [held];
}

/** The last object that has all the schema's keys, or mostly those. Whoever asked checks it. */
function bestFit(objects: JsonObject[], keys: string[]): JsonObject | undefined {
  const shared = (object: JsonObject): number => keys.filter((key) => Object.hasOwn(object, key)).length;
  return objects.findLast(
    (object) =>
      shared(object) > 0 && (shared(object) === keys.length || shared(object) > Object.keys(object).length / 2),
  );
}

/** Gemini CLI leaves the HTTP status out of its event, and ends its error output with it. */
function failureOf(error: string, { stderr, finishedAt }: Printed): AgentOutcome {
  const httpStatus = /\bstatus: (\d{3})\W*$/.exec(stderr.slice(-100))?.[1];
  return errorOutcome(error, finishedAt, { httpStatus, limit: httpStatus === '429' ? { resetsAt: null } : undefined });
}

/** A program may print a limit after its chatter, and exit with 0. */
function refusalAtEndOf(text: string, finishedAt: number): AgentOutcome | undefined {
  const trimmed = text.trimEnd();
  const line = plainText(trimmed.slice(trimmed.lastIndexOf('\n') + 1));
  const outcome = isErrorMessage(line) || ERROR_LINE.test(line) ? errorOutcome(line, finishedAt) : undefined;
  return outcome?.status === 'limited' || (outcome?.status === 'failed' && outcome.trouble) ? outcome : undefined;
}

function usageIn(events: JsonObject[], selectors: CommandProgram['tokens']): Usage | undefined {
  const total = (selector: string | undefined): number =>
    events
      .flatMap((event) => (selector ? select(event, selector) : []))
      .reduce<number>((sum, count) => sum + sumOf({ count }, ['count']), 0);
  const { input, cacheRead, cacheWrite, output } = selectors ?? {};
  const usage = {
    input: total(input),
    cacheRead: total(cacheRead),
    cacheWrite: total(cacheWrite),
    output: total(output),
  };
  return Object.values(usage).some(Boolean) ? usage : undefined;
}
