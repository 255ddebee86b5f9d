import type { Ending } from '../../../index.ts';

// One command can be several runs, as around a yes to a plan, and it ends once.
let last: Ending | undefined;

export function keepEnding(event: Ending): void {
  last = event;
}

export const keptEnding = (): Ending | undefined => last;
