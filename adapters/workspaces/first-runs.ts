import { abortable, defer } from '../../actors/host/deferred.ts';

export interface SetupFailure {
  setupFailed: { logPath: string };
}

interface Work<Result> {
  key: string;
  signal: AbortSignal;
  /** Asked once nothing else under this key is waited for. */
  isFirst(): boolean;
  run(): Promise<Result | SetupFailure>;
}

/** Makes work wait for the first under its key, and share that one's failure. If the first is aborted, the next takes over. */
export function createFirstRuns() {
  const running = new Map<string, Promise<SetupFailure | undefined>>();
  return async <Result extends object>({ key, signal, isFirst, run }: Work<Result>): Promise<Result | SetupFailure> => {
    for (let first = running.get(key); first; first = running.get(key)) {
      const failure = await abortable(first, signal);
      if (failure) return failure;
    }
    if (!isFirst()) return run();
    const done = defer<SetupFailure | undefined>();
    running.set(key, done.promise);
    let result: Result | SetupFailure | undefined;
    try {
      result = await run();
      return result;
    } finally {
      running.delete(key);
      done.resolve(result && 'setupFailed' in result ? result : undefined);
    }
  };
}
