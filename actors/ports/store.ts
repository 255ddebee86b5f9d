export interface Store {
  /** Takes sole ownership of a state folder, or throws `OWNED` naming the owner. */
  open(folder: string): OwnedState;
}

export interface SavedState {
  /** The persisted actor tree. */
  snapshot: unknown;
  /** What the run keeps beside it, such as its settings. */
  extras: unknown;
}

/** A request from another process, such as a second terminal. `steer` says that the user has added a note or a dismissal. */
export type Command = { type: 'pause' } | { type: 'steer' } | { type: 'cull'; lineage: string };

export interface OwnedState {
  /** Throws `BAD_STATE` or `NEWER_STATE`, and leaves the file as it is. */
  load(): SavedState | undefined;
  /** Durably stores the state and the events that led to it: after a crash, both are there or neither. */
  save(state: SavedState, events: readonly object[]): void;
  /** The events that were stored with the state. */
  events(): object[];
  /** Drops the stored events, for a run that starts over. */
  forgetEvents(): void;
  onCommand(listener: (command: Command) => void): void;
  close(): void;
}
