const REFUSALS = [
  'BAD_INPUT',
  'BAD_PLAN',
  'BAD_REPOSITORY',
  'RED_BASELINE',
  'REF_EXISTS',
  'NO_SANDBOX',
  'OWNED',
  'NO_CAMPAIGN',
  'DIFFERENT_PLAN',
  'BAD_STATE',
  'NEWER_STATE',
  'LEDGER_REFUSED',
] as const;

export type ErrorCode = (typeof REFUSALS)[number] | 'BACKEND_FAILED' | 'STORAGE_FAILED' | 'INFRASTRUCTURE_FAILED';

/** Every error of this package. `code` is stable; the message names the cause and the fix. */
export class CampaignError extends Error {
  override readonly name = 'CampaignError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** True when the input was at fault, false when the backend or the machine was. */
  get isRefusal(): boolean {
    return REFUSALS.some((code) => code === this.code);
  }
}

/** As Node, Git and other programs put it. Node 20 has only a number for a spent quota. */
export const saysDiskIsFull = (text: string): boolean =>
  /ENOSPC|EDQUOT|no space left|disk quota exceeded|out of diskspace|system error -(?:122|69)\b/i.test(text);

export function toCampaignError(error: unknown): CampaignError {
  if (error instanceof CampaignError) return error;
  const message = error instanceof Error ? error.message : String(error);
  return saysDiskIsFull(message)
    ? new CampaignError('STORAGE_FAILED', `The disk is full. Free some space, then resume. (${message})`, {
        cause: error,
      })
    : new CampaignError('INFRASTRUCTURE_FAILED', message, { cause: error });
}

/** A failed write seldom names its file, and nearly all of a run's go to its state folder. */
export function withDiskNamed(error: CampaignError, state: string | undefined): CampaignError {
  if (error.code !== 'STORAGE_FAILED' || state === undefined || !(error.cause instanceof Error)) return error;
  const { message } = error.cause;
  const named = /'(\/[^']+)'/.exec(message)?.[1];
  const place = named && !named.startsWith(state) ? named : state;
  const advice = 'Running agents go on, and finished work is kept. Free some space there, then resume.';
  return new CampaignError(error.code, `The disk is full: the one that holds ${place}. ${advice} (${message})`, {
    cause: error.cause,
  });
}
