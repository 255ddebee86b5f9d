import { asObject, type JsonObject } from '../text/json.ts';

/**
 * A JSON Schema as OpenAI's strict mode takes it: every object closed, with every property required.
 * What fits it also fits the original.
 */
export function strictSchema(schema: unknown): JsonObject {
  const { properties, items, oneOf, anyOf = oneOf, default: _, ...rest } = asObject(schema);
  const entries = Object.entries(asObject(properties));
  return {
    ...rest,
    ...(properties !== undefined && {
      properties: Object.fromEntries(entries.map(([key, property]) => [key, strictSchema(property)])),
      required: entries.map(([key]) => key),
      additionalProperties: false,
    }),
    ...(items !== undefined && { items: strictSchema(items) }),
    ...(Array.isArray(anyOf) && { anyOf: anyOf.map(strictSchema) }),
  };
}
