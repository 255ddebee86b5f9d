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

export function toCampaignError(error: unknown): CampaignError {
  if (error instanceof CampaignError) return error;
  const message = error instanceof Error ? error.message : String(error);
  return /ENOSPC|EDQUOT|No space left/.test(message)
    ? new CampaignError('STORAGE_FAILED', `The disk is full. Free some space, then resume. (${message})`, {
        cause: error,
      })
    : new CampaignError('INFRASTRUCTURE_FAILED', message, { cause: error });
}
