import type { Output, ProbeRun } from './probe-script.ts';

/** One probe's runs, by candidate. A run is missing where the time was up. */
export type Column = (ProbeRun | undefined)[];

const outputsOf = (column: Column): Output[] => column.map((run) => run?.output ?? null);

/** Candidates that differ on it have to do so twice. Where all fail, earlier probes may have broken their files or used up the time. */
export const needsSecondRun = (column: Column): boolean =>
  new Set(outputsOf(column)).size > 1 || column.every((run) => run?.output == null);

/**
 * A probe's outputs from its runs, or nothing if they show nothing. A candidate that hung has only itself to blame for a
 * missing run. Any other would seem to differ where it does not.
 */
export function stableOutputs(passes: Column[], hasHung: boolean[]): Output[] | undefined {
  const byCandidate = hasHung.map((_, index) => passes.map((column) => column[index]));
  const isSteady = byCandidate.every((runs, index) =>
    runs.includes(undefined) ? hasHung[index] : new Set(outputsOf(runs)).size === 1,
  );
  const outputs = byCandidate.map((runs) => (runs.includes(undefined) ? null : (runs[0]?.output ?? null)));
  return isSteady && outputs.some((output) => output !== null) ? outputs : undefined;
}
