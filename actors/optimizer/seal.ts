import { digest } from '../records/hash.ts';

/** Each seal covers the one before it, so no entry can be edited, moved or taken from another campaign unnoticed. */
export const sealed = <Entry extends object>(entry: Entry, follows: string): Entry & { seal: string } => ({
  ...entry,
  seal: digest([follows, entry]),
});

/** The text of a file that holds one entry, which follows nothing. */
export const sealedText = (entry: object): string => `${JSON.stringify(sealed(entry, ''), null, 2)}\n`;

/** The seal of an entry as it was parsed, or `undefined` when it does not hold. */
export function verifiedSeal(stored: object, follows: string): string | undefined {
  const { seal, ...entry } = stored as { seal?: unknown };
  return seal === digest([follows, entry]) ? seal : undefined;
}
