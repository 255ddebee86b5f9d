import { sandboxProblem } from '../../adapters/sandbox/availability.ts';

/** For `test.skipIf(!hasSandbox)`. */
export const hasSandbox = (await sandboxProblem()) === undefined;
