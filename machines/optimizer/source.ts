import * as z from 'zod';

/** A scope file's bytes and permission bits, or null where it does not exist. */
const fileStateSchema = z.object({ sha256: z.string(), mode: z.int() }).nullable();

/** One state for each of `scope_files`, in their order. */
export const scopeStateSchema = z.array(fileStateSchema);

/** All that a campaign never changes. `outside_sha256` covers the tracked files that are not in scope. */
export const surroundingsSchema = z.object({ head: z.string(), index_sha256: z.string(), outside_sha256: z.string() });

export type FileState = z.infer<typeof fileStateSchema>;
export type ScopeState = z.infer<typeof scopeStateSchema>;
export type Surroundings = z.infer<typeof surroundingsSchema>;

export const isExecutable = (mode: number): boolean => (mode & 0o100) !== 0;

/** What identifies a file: of its mode, only whether it is executable. */
export const fingerprint = (file: FileState | undefined): string =>
  file ? `${isExecutable(file.mode) ? 'x' : '-'}${file.sha256}` : 'absent';

export const changedScopeFiles = (paths: readonly string[], from: ScopeState, to: ScopeState): string[] =>
  paths.filter((_, index) => fingerprint(from[index]) !== fingerprint(to[index]));

/** The files that are in neither state. Without any, a move between the two was merely interrupted. */
export const strayScopeFiles = (paths: readonly string[], now: ScopeState, ...states: ScopeState[]): string[] =>
  paths.filter((_, index) => states.every((state) => fingerprint(state[index]) !== fingerprint(now[index])));
