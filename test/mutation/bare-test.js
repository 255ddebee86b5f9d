/** Stands in for vitest, whose start-up takes longer than most mutants live. A test that throws fails the process. */
export const test = (_title, body) => body();
