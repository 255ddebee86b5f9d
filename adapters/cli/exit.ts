import { CampaignError, plainText, type Run } from '../../index.ts';

export const EXIT = { complete: 0, notAchieved: 1, refused: 2, waiting: 3, failed: 4 } as const;

/** Runs an action that gives the exit code. An error becomes a message and an exit code. */
export async function exitCodeOf(
  action: () => number | Promise<number>,
  refusedExit: number = EXIT.refused,
): Promise<number> {
  try {
    return await action();
  } catch (error) {
    process.stderr.write(`campaign: ${plainText(error instanceof Error ? error.message : String(error))}\n`);
    return error instanceof CampaignError && error.isRefusal ? refusedExit : EXIT.failed;
  }
}

/** Ctrl-C and SIGTERM end every job and leave the run resumable. */
export function stopOnSignals(run: Pick<Run<unknown, unknown>, 'stop'>): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void run.stop().catch(() => {}));
}
