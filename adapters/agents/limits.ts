export type UnitsProgram = 'claudex' | 'codex';

/** The largest prompt that the units' program takes. Judges take what `claudex` does. */
export const MAX_PROMPT_BYTES = (units: UnitsProgram): number => (units === 'codex' ? 2 ** 20 : 2 * 2 ** 20);
