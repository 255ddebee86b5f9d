import type { RawPath } from './raw-path.ts';

/** Full keys and their values, with one character for each byte. */
export type GitConfig = [key: RawPath, value: RawPath][];

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

export const formatConfig = (config: GitConfig): RawPath =>
  config
    .map(([key, value]) => {
      const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
      return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n${name} = ${quoted(value)}\n`;
    })
    .join('');

/** Reads the records of `git config -z`. A key with no value is true, and the last of a key holds. */
export const parseConfig = (records: RawPath[]): Map<RawPath, RawPath> =>
  new Map(
    records.map((record) => {
      const end = record.indexOf('\n');
      return end < 0 ? [record, 'true'] : [record.slice(0, end), record.slice(end + 1)];
    }),
  );
