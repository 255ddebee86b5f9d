/** Keeps one credential of a job up to date. `wasRefused` means that the backend has just turned the job away. */
export type Duty = (wasRefused: boolean) => Promise<void>;

/** It goes to the job's log, which a failed call quotes. */
export const complain = (message: string): void => void process.stderr.write(`campaign login: ${message}\n`);

export const complaintIn = (log: string): string => /^campaign login: (.*)/m.exec(log)?.[1] ?? '';
