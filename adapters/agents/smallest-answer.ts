interface Schema {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  minItems?: number;
  minimum?: number;
}

/** The answer that means "carry on": first choices, empty lists, and null wherever it is allowed. */
export function smallestAnswer(schema: Schema, position = 0): unknown {
  if (schema.enum) return schema.enum[position % schema.enum.length];
  if (schema.anyOf) return smallestAnswer(schema.anyOf.find(({ type }) => type === 'null') ?? schema.anyOf[0] ?? {});
  switch (schema.type) {
    case 'object':
      return Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([key, property]) => [key, smallestAnswer(property)]),
      );
    case 'array':
      return Array.from({ length: schema.minItems ?? 0 }, (_, index) => smallestAnswer(schema.items ?? {}, index));
    case 'string':
      return schema.const ?? '';
    case 'integer':
      return schema.minimum ?? 0;
    case 'boolean':
      return false;
    default:
      return null;
  }
}
