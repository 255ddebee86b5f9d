import { CampaignError } from '../../machines/errors.ts';
import { type Format, refuseNewer, upgraded, versionOf } from '../migrations/formats.ts';
import type { Files } from '../ports/files.ts';
import { digest } from './hash.ts';

/** Stores a record with a checksum beside its version. */
export function writeSealed(files: Files, path: string, record: { version: number }, indent = 2): void {
  files.writeDurably(path, `${JSON.stringify({ ...record, checksum: digest(record) }, null, indent)}\n`);
}

/** Gives the record as it was stored. Throws `BAD_STATE` or `NEWER_STATE` unless the file holds exactly what `writeSealed` wrote. */
export function readSealed(files: Pick<Files, 'read'>, path: string, format: Format): { version: number } | undefined {
  const text = files.read(path);
  if (text === undefined) return undefined;
  const damaged = (cause: string): CampaignError =>
    new CampaignError(
      'BAD_STATE',
      `${path} is damaged (${cause}), and was left as it is. Restore it from a backup, or use another state folder.`,
    );
  let parsed: Record<string, unknown>;
  try {
    parsed = { ...JSON.parse(text) };
  } catch {
    throw damaged('it is not JSON');
  }
  const { checksum, ...record } = parsed;
  const { version } = record;
  refuseNewer(format, version, path);
  if (!Number.isInteger(version) || Number(version) < 1) throw damaged('it has no known version');
  if (checksum !== digest(record)) throw damaged('its checksum does not match');
  return record as { version: number };
}

/** The same in its current form. */
export function readUpgraded<Content>(files: Pick<Files, 'read'>, path: string, format: Format): Content | undefined {
  const record = readSealed(files, path, format);
  return record && { ...upgraded<Content>(format, record, record.version, path), version: versionOf(format) };
}
