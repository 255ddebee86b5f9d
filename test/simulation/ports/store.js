/** The store of one campaign, which is never resumed. */
export function createMemoryStore(clock) {
  const events = [];
  const owned = {
    load: () => undefined,
    save(_state, latest) {
      events.push(...latest);
      clock.stir();
    },
    events: () => events,
    forgetEvents() {},
    onCommand() {},
    close() {},
  };
  return { open: () => owned, events };
}
