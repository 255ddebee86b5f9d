import type { AgentOutcome } from '../../actors/ports/agents.ts';
import { parseJson } from '../text/json.ts';
import { plainText } from '../text/plain-text.ts';
import { troubleIn } from './troubles.ts';

const LONGEST_MESSAGE = 1000;
const LIMIT =
  /usage[ _]limit|rate[ _]limit|model_cooldown|cooling down|too many requests|(?:error|status|http|code)\W{0,3}429\b|\(429\)|(?:hit|reached) your (?:[\w-]+ ){0,2}limit|(?:hour|weekly|session) limit reached|insufficient_quota|quota exceeded|resource_exhausted|exhausted your (?:\w+ )?(?:quota|capacity)|exceeded your current quota|out of (?:extra )?usage/i;

const CLAUSE_END = '\\s*(?:$|[^\\w\\s]|for |resets )';

/** How the programs and their proxies open an error message. An answer may well speak of limits further on. */
const ERROR_OPENING = new RegExp(
  `^(?:${[
    'API Error ?[:(]',
    '(?:Error: )?(?:HTTP )?[45]\\d\\d:? (?:\\{|Too Many|Unauthorized|Forbidden|Internal Server|Bad Gateway|Service Unavailable)',
    'Error: .*\\b(?:limit|quota|API|ECONN|connect|overloaded|timed out|auth)',
    "You(?:['’]ve| have) (?:hit|reached|exceeded) your .*(?:limit|quota)",
    "You(?:['’]re| are) out of (?:extra )?usage",
    `(?:The |Claude (?:AI )?)?(?:usage|rate|weekly|session|\\d+-hour) limit (?:has been |was )?(?:reached|exceeded|hit)${CLAUSE_END}`,
    'All credentials for model .* cooling down',
    `(?:Invalid API key|Not logged in|Credit balance is too low|Prompt is too long|Request timed out|Failed to authenticate)${CLAUSE_END}`,
    'Execution error$',
    '\\{\\s*(?:"type":\\s*"error",\\s*)?"error":\\s*\\{.*(?:_error|limit|cooldown|quota)',
  ].join('|')})`,
  'is',
);

/** A short error message is no answer, even from a program that claims success. */
export function answerOutcome(text: string, finishedAt: number, structured?: unknown): AgentOutcome {
  if (structured != null) return { status: 'answered', text, structured };
  if (isErrorMessage(text)) return errorOutcome(text, finishedAt);
  const parsed = parseJson(text.trim().replace(/^```(?:json)?\r?\n([\s\S]*)```$/, '$1'));
  return parsed === undefined ? { status: 'answered', text } : { status: 'answered', text, structured: parsed };
}

export const isErrorMessage = (text: string): boolean =>
  text.length <= LONGEST_MESSAGE && ERROR_OPENING.test(text.trim());

/** What a program's events said of an error, beside its words. */
interface Reported {
  limit?: { resetsAt: number | null };
  httpStatus?: unknown;
}

export function errorOutcome(text: string, finishedAt: number, { limit, httpStatus }: Reported = {}): AgentOutcome {
  const message = oneLine(text);
  const trouble = troubleIn(message, httpStatus);
  if (!limit && !LIMIT.test(message) && !/^429\b/.test(message))
    return { status: 'failed', message, ...(trouble && { trouble }) };
  const resetsAt = limit?.resetsAt ?? findReset(message, finishedAt);
  // A limit that names its reset needs no money, whatever else it offers.
  return { status: 'limited', message, resetsAt, ...(trouble === 'unpaid' && resetsAt === null && { trouble }) };
}

const oneLine = (text: string): string => plainText(text.trim().slice(0, LONGEST_MESSAGE)).replace(/\s+/g, ' ');

const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

function findReset(message: string, now: number): number | null {
  const epoch = /(?:resets_?at\W{1,4}|limit reached\|)(\d{10})\b/i.exec(message)?.[1];
  if (epoch) return Number(epoch) * 1000;
  const seconds = /(?:reset_seconds|resets_in_seconds|retry-after)\W{1,4}(\d{1,9})/i.exec(message)?.[1];
  if (seconds) return now + Number(seconds) * 1000;

  const wait = /(?:try again|resets?|retry) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?)+)/i.exec(message)?.[1] ?? '';
  const parts = [...wait.toLowerCase().matchAll(/(\d+(?:\.\d+)?) ?(?!ms|mil|mo)([dhms])/g)];
  if (parts.length === 0) return findLocalReset(message, now);
  return now + parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS], 0);
}

/** Codex gives this machine's local time, with a date unless it is today. */
function findLocalReset(message: string, now: number): number | null {
  const [, day, year, time] =
    /try again at (?:(\w+ \d+)(?:st|nd|rd|th), (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  if (!time) return null;
  return Date.parse(`${day ? `${day} ${year}` : new Date(now).toDateString()} ${time}`) || null;
}
