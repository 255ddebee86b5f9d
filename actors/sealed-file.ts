import { CampaignError } from '../machines/errors.ts';
import { sha256 } from './hash.ts';
import type { Files } from './ports/files.ts';

interface Versioned {
  version: number;
}

export const digest = (value: unknown): string => sha256(JSON.stringify(value));

/** Stores a record with a checksum beside its version. */
export function writeSealed(files: Files, path: string, record: Versioned, indent = 2): void {
  files.writeDurably(path, `${JSON.stringify({ ...record, checksum: digest(record) }, null, indent)}\n`);
}

/** Throws `BAD_STATE` or `NEWER_STATE` unless the file holds exactly what `writeSealed` wrote. */
export function readSealed<Content extends Versioned>(
  files: Pick<Files, 'read'>,
  path: string,
  version: Content['version'],
): Content | undefined {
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
  if (typeof record.version === 'number' && record.version > version) {
    throw new CampaignError(
      'NEWER_STATE',
      `${path} has format version ${record.version}, and this release reads up to ${version}. It was left as it is; upgrade coding-campaign to open it.`,
    );
  }
  if (record.version !== version) throw damaged('it has no known version');
  if (checksum !== digest(record)) throw damaged('its checksum does not match');
  return record as unknown as Content;
}
