import { complain, type Duty } from './keeping/duty.ts';
import { helperDuty } from './keeping/helper-duty.ts';
import type { Keeping } from './keeping/keeping.ts';
import { makeLoanFolder, removeLoanFolder } from './keeping/loan-folder.ts';
import { listenForRefusals } from './keeping/refusals.ts';
import { tokenDuty } from './keeping/token-duty.ts';

export type { Keeping };

const ROUND_MS = 500;

/** Runs outside the sandbox for as long as the job does. What it returns is awaited once the job has ended. */
export async function keepLogin(keeping: Keeping): Promise<() => Promise<void>> {
  const { folder, renewal, helpers, outputPath } = keeping;
  makeLoanFolder(folder);
  const tokens = renewal && tokenDuty(renewal, keeping);
  const duties: Duty[] = [...(tokens ? [tokens] : []), ...helpers.map((helper) => helperDuty(helper, keeping))];
  const hasBeenRefused = listenForRefusals(outputPath);
  const doRound = (wasRefused: boolean): Promise<unknown> =>
    Promise.all(duties.map((duty) => duty(wasRefused).catch((error: Error) => complain(error.message))));

  await doRound(false);
  let round: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    round ??= doRound(hasBeenRefused()).finally(() => {
      round = undefined;
    });
  }, ROUND_MS);

  return async () => {
    clearInterval(timer);
    // A renewal needs this process until it is under way, and the next job needs its result.
    await round;
    if (hasBeenRefused()) await tokens?.(true).catch(() => {});
    tokens?.stop();
    removeLoanFolder(folder);
  };
}
