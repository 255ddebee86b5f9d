import type { Trouble } from '../../machines/round/events.ts';
import { UserNeeded } from '../host/user-needed.ts';
import type { AgentResult } from '../ports/agents.ts';

export const OVERLOAD_PATIENCE_HOURS = 4;

/** Why a model cannot be called for now: a usage limit, or other trouble at its provider. */
export interface Limit {
  message: string;
  resetsAt: number | null;
  /** When the backend last refused. */
  seenAt: number;
  trouble?: Trouble;
}

export function limitIn(result: AgentResult): Limit | undefined {
  if (result.status !== 'limited' && !(result.status === 'failed' && result.trouble)) return undefined;
  const { message, trouble, finishedAt } = result;
  const resetsAt = result.status === 'limited' ? result.resetsAt : null;
  return { message, resetsAt, seenAt: finishedAt, ...(trouble && { trouble }) };
}

export const askUser = (model: string, { trouble, message }: Limit): UserNeeded =>
  new UserNeeded(
    trouble === 'unpaid'
      ? `The credit for ${model} is spent. Its provider said: ${message}\nNothing is lost. Add credit, then resume.`
      : `${model} has been overloaded for ${OVERLOAD_PATIENCE_HOURS} hours. Its provider said: ${message}\nNothing is lost. Resume once it answers again.`,
  );
