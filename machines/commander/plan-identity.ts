import type * as z from 'zod';
import { planSchema } from './plan.ts';

const defaultsIn = ({ shape }: z.ZodObject): Record<string, unknown> =>
  Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, schema.safeParse(undefined).data]));

/** What each key of a plan stands for when it is left out. A list has the defaults of one of its items. */
export function planDefaults(): object {
  const phase = planSchema.shape.phases.element;
  return {
    ...defaultsIn(planSchema),
    phases: { ...defaultsIn(phase), lineages: defaultsIn(phase.shape.lineages.element) },
  };
}

/**
 * Whether the user asks for the same thing again. A key that has its release's default on both sides was not asked for,
 * so neither a new key nor a new default makes a plan another one.
 */
export function isSamePlan(
  stored: unknown,
  given: unknown,
  storedDefaults: unknown,
  defaults: unknown = planDefaults(),
): boolean {
  if (isEqual(stored, storedDefaults) && isEqual(given, defaults)) return true;
  if (Array.isArray(stored) && Array.isArray(given))
    return (
      stored.length === given.length &&
      stored.every((item, index) => isSamePlan(item, given[index], storedDefaults, defaults))
    );
  if (!isObject(stored) || !isObject(given)) return stored === given;
  const at = (value: unknown, key: string): unknown => (isObject(value) ? value[key] : undefined) ?? null;
  return Object.keys({ ...stored, ...given }).every((key) =>
    isSamePlan(at(stored, key), at(given, key), at(storedDefaults, key), at(defaults, key)),
  );
}

const isEqual = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
