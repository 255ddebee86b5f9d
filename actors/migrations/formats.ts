import { CampaignError } from '../../machines/errors.ts';
import type { Files } from '../ports/files.ts';
import { fromVersion1 } from './version-1.ts';

/** Takes what one version stored to the form of the next. Each step knows only those two forms. */
type Migration = (stored: never, evidence: Pick<Files, 'tail'>) => unknown;

/** The steps of one stored format. The first leaves version 1, so the current version is one more than their count. */
export type Format = Migration[];

/** The snapshot, and what is stored beside it, have one version. */
const SNAPSHOT_STEPS: Partial<Record<'state' | 'event' | 'record' | 'failure', Migration>>[] = [fromVersion1];

const snapshotPart = (part: keyof (typeof SNAPSHOT_STEPS)[number]): Format =>
  SNAPSHOT_STEPS.map((steps) => steps[part] ?? ((stored) => stored));

export const FORMATS = {
  state: snapshotPart('state'),
  event: snapshotPart('event'),
  record: snapshotPart('record'),
  failure: snapshotPart('failure'),
  frontier: [],
  queue: [],
  ledger: [],
} satisfies Record<string, Format>;

export const versionOf = (format: Format): number => format.length + 1;

export function refuseNewer(format: Format, version: unknown, name: string): void {
  if (typeof version !== 'number' || version <= versionOf(format)) return;
  throw new CampaignError(
    'NEWER_STATE',
    `${name} has format version ${version}, and this release reads up to ${versionOf(format)}. It was left as it is; upgrade coding-campaign to open it.`,
  );
}

/** Gives what was stored its current form, in memory. With no version, it is of the first. */
export function upgraded<Current>(
  format: Format,
  stored: unknown,
  version: number | undefined,
  name: string,
  evidence?: Pick<Files, 'tail'>,
): Current {
  refuseNewer(format, version, name);
  return format
    .slice((version ?? 1) - 1)
    .reduce((value, step) => step(value as never, evidence as Files), stored) as Current;
}
