import type { OwnedState, SavedState } from '../ports/store.ts';
import { FORMATS, upgraded, versionOf } from './formats.ts';

export const SNAPSHOT_VERSION = versionOf(FORMATS.state);

/** A store that gives the current form. The version goes inside the actor tree, which every store keeps. */
export const upgrading = (store: OwnedState, folder: string): OwnedState => ({
  load() {
    const saved = store.load();
    return saved && upgradedState(saved, folder);
  },
  save: ({ snapshot, extras }, events) =>
    store.save({ snapshot: { ...(snapshot as object), version: SNAPSHOT_VERSION }, extras }, events),
  events: () => upgradedEvents(store.events(), folder),
  // An embedder's store may be a class, whose methods a spread would lose.
  forgetEvents: () => store.forgetEvents(),
  onCommand: (listener) => store.onCommand(listener),
  close: () => store.close(),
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
