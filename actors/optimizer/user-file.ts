import type * as z from 'zod';
import { checkOrRefuse, parseJsonOrRefuse, refuse } from '../../machines/optimizer/refusal.ts';
import type { Files } from '../ports/files.ts';

/** Checks what the user gave: the path of a JSON file, or the value itself. */
export function readUserJson<Value>(files: Files, what: string, schema: z.ZodType<Value>, given: unknown): Value {
  if (typeof given !== 'string') return checkOrRefuse(schema, given, (cause) => `The ${what} is not valid: ${cause}.`);
  const blame = (cause: string): string => `The ${what} in ${given} is not valid: ${cause}.`;
  const bytes = files.readBytes(given) ?? refuse(`There is no ${what} file at ${given}.`);
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    refuse(blame('it is not UTF-8; save it in that encoding'));
  }
  return checkOrRefuse(schema, parseJsonOrRefuse(text, blame), blame);
}
