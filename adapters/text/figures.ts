export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

// Not toLocaleString, whose first call loads locale data that would double the start-up of `campaign status`.
export const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const shortCommit = (commit: string): string => commit.slice(0, 10);
