import type { SavedState } from '../ports/store.ts';
import { FORMATS, upgraded, versionOf } from './formats.ts';

export const SNAPSHOT_VERSION = versionOf(FORMATS.state);

/** The version is inside the actor tree, which is the one thing that every store keeps. */
export const withVersion = ({ snapshot, extras }: SavedState): SavedState => ({
  snapshot: { ...(snapshot as object), version: SNAPSHOT_VERSION },
  extras,
});

export const upgradedState = (saved: SavedState, folder: string): SavedState =>
  upgraded(FORMATS.state, saved, (saved.snapshot as { version?: number }).version, `The snapshot in ${folder}`);

/** One release writes all the events of a run, and the first says which format they have. */
export function upgradedEvents<Event>(events: object[], folder: string): Event[] {
  let version: number | undefined;
  return events.map((event: { type?: string; version?: number }) => {
    if (event.type === 'campaign.started') version = event.version;
    return version === SNAPSHOT_VERSION
      ? (event as Event)
      : upgraded(FORMATS.event, event, version, `The journal in ${folder}`);
  });
}
