import type { Trouble } from '../../machines/round/events.ts';

const STATUS = /(?:^|(?:error|status|http|code)\W{0,3}|\()(402|50[0234]|529)\b/i;
const UNPAID =
  /credit balance is too low|insufficient[_ ](?:quota|credits?|balance|funds)|exceeded your current quota|plan and billing|payment required|out of credits?|billing[_ ](?:error|hard[_ ]limit|not[_ ]active)|spend(?:ing)? (?:cap|limit)/i;
const OVERLOADED =
  /overloaded|(?:at|over) capacity|high demand|internal server error|bad gateway|service unavailable|gateway time-?out/i;
/** A proxy gives these the statuses of an overload, and no wait mends them. */
const MISROUTED =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|connection refused|tunnel|unknown (?:provider|model)/i;

/** `message` has to be a program's error, never a model's answer, which may speak of all this. */
export function troubleIn(message: string, reported?: unknown): Trouble | undefined {
  const status = String(reported ?? STATUS.exec(message)?.[1]);
  if (status === '402' || UNPAID.test(message)) return 'unpaid';
  const isOverload = /^(?:50[0234]|529)$/.test(status) || OVERLOADED.test(message);
  return isOverload && !MISROUTED.test(message) ? 'overloaded' : undefined;
}
