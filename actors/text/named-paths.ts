const NAMED_PATHS = 5;

/** The first few, and how many more there are. */
export const namedPaths = (paths: string[]): string =>
  paths.slice(0, NAMED_PATHS).join(', ') +
  (paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : '');
