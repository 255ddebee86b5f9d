import type * as z from 'zod';
import { checkOrRefuse, parseJsonOrRefuse, refuse } from '../../machines/optimizer/refusal.ts';
import { readTextFile } from '../text/read-text-file.ts';

const MOST_BYTES = 64 * 2 ** 20;

/** Checks what the user gave: the path of a JSON file, or the value itself. */
export function readUserJson<Value>(what: string, schema: z.ZodType<Value>, given: unknown): Value {
  if (typeof given !== 'string') return checkOrRefuse(schema, given, (cause) => `The ${what} is not valid: ${cause}.`);
  const blame = (cause: string): string => `The ${what} in ${given} is not valid: ${cause}.`;
  return checkOrRefuse(schema, parseJsonOrRefuse(readOrRefuse(given, `${what} file`), blame), blame);
}

function readOrRefuse(path: string, what: string): string {
  try {
    return readTextFile(path, what, MOST_BYTES);
  } catch (error) {
    return refuse((error as Error).message);
  }
}
