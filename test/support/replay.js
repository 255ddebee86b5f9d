import assert from 'node:assert/strict';
import { createActor } from 'xstate';

const standIn = {
  getInitialSnapshot: (_scope, input) => ({ status: 'active', input }),
  transition: (snapshot, { type, output }) =>
    type === 'standIn.end' ? { ...snapshot, status: 'done', output } : snapshot,
  getPersistedSnapshot: (snapshot) => snapshot,
};

export function withStandIns(machine) {
  const actors = Object.fromEntries(Object.keys(machine.implementations.actors).map((src) => [src, standIn]));
  return machine.provide({ actors });
}

/**
 * Runs one path on a real actor, adds the transitions that it took to `taken`, and returns its trace:
 * - `log`: in order, each `{ event }` received, `{ state }` entered (a path such as `a.b`, passing states included),
 *   `{ effect, id, input }` started, `{ emitted }` event, and `{ sent, to }` event for a child or for `parent`
 * - `events`, `states`, `effects`, `emitted`: those parts of the log
 * - `snapshots`: the initial one, then one per event; `snapshot`: the last
 */
export function replay(logic, input, path, serializeState, taken) {
  const log = [];
  let active = [];
  const enter = ({ _nodes: nodes }) => {
    for (const node of nodes) if (node.parent && !active.includes(node)) log.push({ state: node.path.join('.') });
    active = nodes;
  };
  const parent = createActor(standIn, {
    id: 'parent',
    inspect({ type, actorRef, event, snapshot, _transitions }) {
      if (type === '@xstate.microstep') {
        for (const transition of _transitions) taken.add(transition);
        enter(snapshot);
      } else if (type === '@xstate.event' && actorRef.logic === standIn) {
        if (event.type === 'xstate.init' && actorRef.id !== 'parent')
          log.push({ effect: actorRef.src, id: actorRef.id, input: actorRef.getSnapshot().input });
        else if (!/^(xstate|standIn)\./.test(event.type)) log.push({ sent: event, to: actorRef.id });
      }
    },
  });
  const actor = createActor(logic, { input, parent: parent.start() });
  const healthySnapshot = () => {
    const snapshot = actor.getSnapshot();
    if (snapshot.status === 'error') throw snapshot.error;
    return snapshot;
  };
  actor.subscribe({ error: () => {} });
  actor.on('*', (emitted) => log.push({ emitted }));
  enter(healthySnapshot());
  actor.start();
  const snapshots = [healthySnapshot()];
  for (const { event, key } of path) {
    log.push({ event });
    deliver(actor, event);
    snapshots.push(healthySnapshot());
    assert.equal(serializeState(snapshots.at(-1)), key, `The actor left the model at step ${snapshots.length - 1}.`);
  }
  const having = (key) => log.filter((entry) => key in entry);
  return {
    input,
    log,
    events: path.map(({ event }) => event),
    states: having('state').map(({ state }) => state),
    effects: having('effect'),
    emitted: having('emitted').map(({ emitted }) => emitted),
    snapshots,
    snapshot: snapshots.at(-1),
  };
}

function deliver(actor, event) {
  if (!event.type.startsWith('xstate.done.actor.')) return actor.send(event);
  const child = actor.getSnapshot().children[event.actorId];
  assert.equal(child?.getSnapshot().status, 'active', `The model ends ${event.actorId}, which is not running.`);
  child.send({ type: 'standIn.end', output: event.output });
}
