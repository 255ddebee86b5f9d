import { defer } from './deferred.ts';

export interface EventStream<Event> extends AsyncIterable<Event> {
  push(events: readonly Event[]): void;
  close(): void;
}

/** Each reader gets every event from the first, however late it starts. */
export function createEventStream<Event>(): EventStream<Event> {
  const history: Event[] = [];
  let changed = defer();
  let isClosed = false;
  const wakeReaders = (): void => {
    changed.resolve();
    changed = defer();
  };
  return {
    push(events) {
      history.push(...events);
      wakeReaders();
    },
    close() {
      isClosed = true;
      wakeReaders();
    },
    async *[Symbol.asyncIterator]() {
      for (let next = 0; next < history.length || !isClosed; ) {
        if (next < history.length) yield history[next++] as Event;
        else await changed.promise;
      }
    },
  };
}
