import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { LowSync, type SyncAdapter } from 'lowdb';
import type { SavedState } from '../../actors/ports/store.ts';
import { CampaignError } from '../../machines/errors.ts';
import { diskFiles } from './disk-files.ts';

const FORMAT_VERSION = 1;

export interface StoredState extends SavedState {
  /** How much of the journal belongs to this snapshot. A crash can leave more behind it. */
  journalBytes: number;
}

interface Envelope {
  version?: unknown;
  checksum?: unknown;
  state?: StoredState;
}

export const snapshotPath = (folder: string): string => join(folder, 'snapshot.json');

export function openSnapshotFile(folder: string): LowSync<StoredState | null> {
  const path = snapshotPath(folder);
  // lowdb's own adapters do not fsync.
  const adapter: SyncAdapter<StoredState | null> = {
    read: () => parse(path) ?? null,
    write(state) {
      const body = JSON.stringify(state);
      diskFiles.writeDurably(path, `{"version":${FORMAT_VERSION},"checksum":"${checksum(body)}","state":${body}}\n`);
    },
  };
  const file = new LowSync(adapter, null);
  file.read();
  return file;
}

function parse(path: string): StoredState | undefined {
  const text = diskFiles.read(path);
  if (text === undefined) return undefined;
  const damaged = (cause: string): CampaignError =>
    new CampaignError(
      'BAD_STATE',
      `${path} is damaged (${cause}), and was left as it is. Restore it from a backup, or use another state folder.`,
    );
  let envelope: Envelope | null;
  try {
    envelope = JSON.parse(text);
  } catch {
    throw damaged('it is not JSON');
  }
  if (typeof envelope?.version === 'number' && envelope.version > FORMAT_VERSION) {
    throw new CampaignError(
      'NEWER_STATE',
      `${path} has format version ${envelope.version}, and this release reads up to ${FORMAT_VERSION}. It was left as it is; upgrade coding-campaign to open it.`,
    );
  }
  if (envelope?.version !== FORMAT_VERSION || !envelope.state) throw damaged('it has no known version, or no state');
  if (envelope.checksum !== checksum(JSON.stringify(envelope.state))) throw damaged('its checksum does not match');
  return envelope.state;
}

const checksum = (body: string): string => createHash('sha256').update(body).digest('hex');
