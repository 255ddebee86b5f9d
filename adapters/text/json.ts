import { orUndefined } from '../errors/or-undefined.ts';

export type JsonObject = Record<string, unknown>;

export const parseJson = (text: string): unknown => orUndefined(() => JSON.parse(text));

// What another program wrote is not trusted to have its documented shape.
export const asObject = (value: unknown): JsonObject =>
  typeof value === 'object' && value !== null ? (value as JsonObject) : {};

export const asText = (value: unknown): string => (typeof value === 'string' ? value : '');

export const sumOf = (object: unknown, keys: string[]): number =>
  keys.reduce((sum, key) => {
    const value = asObject(object)[key];
    return typeof value === 'number' && Number.isFinite(value) && value > 0 ? sum + value : sum;
  }, 0);
