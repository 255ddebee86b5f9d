export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

// Not toLocaleString, whose first call loads locale data that would double the start-up of `campaign status`.
export const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const shortCommit = (commit: string): string => commit.slice(0, 10);

/** An output on one line, such that two which differ only in their white space do not look the same. */
export const spelledOut = (output: string): string =>
  JSON.stringify(output).replace(/ {2,}/g, (run) => '␣'.repeat(run.length));
