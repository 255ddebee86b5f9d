import type * as z from 'zod';
import { CampaignError } from '../errors.ts';

export function refuse(message: string): never {
  throw new CampaignError('LEDGER_REFUSED', message);
}

/** Words a refusal around its cause. */
type Blame = (cause: string) => string;

export function parseJsonOrRefuse(text: string, blame: Blame): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    return refuse(blame(`it is not JSON: ${(error as Error).message}`));
  }
}

export function checkOrRefuse<Value>(schema: z.ZodType<Value>, value: unknown, blame: Blame): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const causes = error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message));
  return refuse(blame(causes.slice(0, 5).join('; ')));
}

export function listPaths(paths: readonly string[]): string {
  const shown = paths.slice(0, 5).map((path) => JSON.stringify(path));
  return shown.join(', ') + (paths.length > shown.length ? ` and ${paths.length - shown.length} more` : '');
}
