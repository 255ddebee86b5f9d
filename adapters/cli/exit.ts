import { CampaignError, type CampaignOverview, type Run } from '../../index.ts';
import { plainText } from '../text/plain-text.ts';

export const EXIT = { complete: 0, notAchieved: 1, refused: 2, waiting: 3, failed: 4 } as const;

const ENDINGS: Partial<Record<CampaignOverview['status'], number>> = {
  complete: EXIT.complete,
  'not-achieved': EXIT.notAchieved,
  refused: EXIT.refused,
  failed: EXIT.failed,
};

/** A run that ends in any other way waits for the user. */
export const exitCodeFor = (status: CampaignOverview['status']): number => ENDINGS[status] ?? EXIT.waiting;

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

type Stoppable = Pick<Run<unknown, unknown>, 'stop'> & Partial<Pick<Run<unknown, unknown>, 'detach'>>;

/**
 * Ctrl-C and SIGTERM end every job and leave the run resumable. A closed terminal asks for no such thing, so it leaves
 * them running where they can be adopted. Returns the function that stops listening.
 */
export function stopOnSignals(run: Stoppable): () => void {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  const stop = (signal: string): void =>
    void (signal === 'SIGHUP' && run.detach ? run.detach() : run.stop()).catch(() => {});
  for (const signal of signals) process.on(signal, stop);
  return () => {
    for (const signal of signals) process.off(signal, stop);
  };
}
