import { CampaignError, type Run } from '../../index.ts';
import { plainText } from '../text/plain-text.ts';

export const EXIT = { complete: 0, notAchieved: 1, refused: 2, waiting: 3, failed: 4 } as const;

/** Runs an action that gives the exit code. An error becomes a message and an exit code. */
export async function exitCodeOf(
  action: () => number | Promise<number>,
  refusedExit: number = EXIT.refused,
): Promise<number> {
  try {
    return await action();
  } catch (error) {
    printError(error instanceof Error ? error.message : String(error));
    return error instanceof CampaignError && error.isRefusal ? refusedExit : EXIT.failed;
  }
}

export const printError = (message: string): void => void process.stderr.write(`campaign: ${plainText(message)}\n`);

/** Ctrl-C and SIGTERM end every job and leave the run resumable. Returns the function that stops listening. */
export function stopOnSignals(run: Pick<Run<unknown, unknown>, 'stop'>): () => void {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  const stop = (): void => void run.stop().catch(() => {});
  for (const signal of signals) process.on(signal, stop);
  return () => {
    for (const signal of signals) process.off(signal, stop);
  };
}
