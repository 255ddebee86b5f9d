import assert from 'node:assert/strict';
import { getAdjacencyMap, getShortestPaths, getSimplePaths } from '@xstate/graph';
import { createActor } from 'xstate';

/**
 * Replays every simple path and every adjacency edge of a machine on a real actor, and fails unless every declared
 * transition was taken. Each child actor is replaced by a stand-in that ends when the path says so.
 *
 * @param model.inputs    Machine inputs. Each is explored in full, those that `check` appends included.
 * @param model.effects   By `src`: the outputs that a child may end with, as a list or as `(input, snapshot) => list`.
 *                        An empty list never ends. Every child that is started needs an entry.
 * @param model.events    `(snapshot) => events` that may arrive from outside or from a child.
 * @param model.serialize `(snapshot) => value`: the part of the context that tells states apart; all of it by default.
 *                        Leaving out something that a guard reads fails the replay, where the two then part ways.
 * @param model.actions   Replacements for named actions.
 * @param model.toParent  Names of the actions that send to a parent. The search has none, so only the replay runs them.
 * @param model.check     `(trace) => void`: asserts the invariants, once per path. See `replay` for the trace.
 */
export const prove = (machine, model) => proveInParts(machine, model, [{}]);

/**
 * The same for a machine with too many paths to walk at once. Each part overrides some of the model and is explored
 * by itself. Together they must take every declared transition.
 *
 * @param parts[].name Printed with the part's counts.
 */
export function proveInParts(machine, shared, parts) {
  // Not console.log, which some reporters hide when the test passes.
  const print = shared.print ?? ((line) => process.stdout.write(`${line}\n`));
  const spoken = ({ paths, edges, states }) => `${paths} simple paths, ${edges} edges, ${states} states`;
  const logic = withStandIns(machine, shared.actions);
  const taken = new Set();
  const total = { states: 0, paths: 0, edges: 0 };
  for (const part of parts) {
    const count = explore(logic, { ...shared, ...part, effects: { ...shared.effects, ...part.effects } }, taken);
    if (part.name) print(`${machine.id}, ${part.name}: ${spoken(count)}`);
    for (const key of Object.keys(total)) total[key] += count[key];
  }
  const declared = declaredTransitions(logic.root);
  const missed = declared.filter(({ transition }) => !taken.has(transition)).map(({ label }) => label);
  print(`${machine.id}: ${spoken(total)}, ${declared.length - missed.length}/${declared.length} transitions`);
  assert(missed.length === 0, `${machine.id} declares transitions that no path takes:\n${missed.join('\n')}`);
}

function explore(logic, model, taken) {
  const orphan = logic.provide({ actions: Object.fromEntries((model.toParent ?? []).map((name) => [name, () => {}])) });
  const serializeState = createSerializer(model.serialize);
  const count = { states: 0, paths: 0, edges: 0 };
  for (const input of model.inputs) {
    const options = { input, serializeState, events: createSampler(model), limit: 200_000 };
    const adjacency = getAdjacencyMap(orphan, options);
    const paths = getSimplePaths(orphan, options);
    const edges = edgePaths(adjacency, getShortestPaths(orphan, options), serializeState);
    for (const steps of [...longestOnly(paths), ...edges]) {
      explaining(steps, input, () => model.check(replay(logic, input, steps, serializeState, taken)));
    }
    count.states += Object.keys(adjacency).length;
    count.paths += paths.length;
    count.edges += edges.length;
  }
  return count;
}

/**
 * Runs one path, and returns its trace:
 * - `log`: in order, each `{ event }` received, `{ state }` entered (a path such as `a.b`, passing states included),
 *   `{ action, params }` run, `{ effect, id, input }` started, `{ emitted }` event, and `{ sent, to }` event for a
 *   child or for `parent`
 * - `events`, `states`, `actions`, `effects`, `emitted`: those parts of the log
 * - `snapshots`: one per step, the first being the initial one; `snapshot`: the last
 */
function replay(logic, input, steps, serializeState, taken) {
  const log = [];
  let active = [];
  const enter = ({ _nodes: nodes }) => {
    for (const node of nodes) if (node.parent && !active.includes(node)) log.push({ state: node.path.join('.') });
    active = nodes;
  };
  const parent = createActor(standIn, {
    id: 'parent',
    inspect({ type, actorRef, ...detail }) {
      if (type === '@xstate.microstep') {
        for (const transition of detail._transitions) taken.add(transition);
        enter(detail.snapshot);
      } else if (type === '@xstate.action' && !detail.action.type.startsWith('xstate.')) {
        log.push({ action: detail.action.type, params: detail.action.params });
      } else if (type === '@xstate.event' && actorRef.logic === standIn) {
        if (detail.event.type === 'xstate.init' && actorRef.id !== 'parent')
          log.push({ effect: actorRef.src, id: actorRef.id, input: actorRef.getSnapshot().input });
        else if (!/^(xstate|standIn)\./.test(detail.event.type)) log.push({ sent: detail.event, to: actorRef.id });
      }
    },
  });
  const actor = createActor(logic, { input, parent: parent.start() });
  actor.subscribe({ error: () => {} });
  actor.on('*', (emitted) => log.push({ emitted }));
  enter(actor.getSnapshot());
  actor.start();
  const snapshots = steps.map(({ event, state }, index) => {
    if (index > 0) {
      log.push({ event });
      deliver(actor, event);
    }
    const snapshot = actor.getSnapshot();
    if (snapshot.status === 'error') throw snapshot.error;
    assert.equal(serializeState(snapshot), serializeState(state), `The actor left the model at step ${index}.`);
    return snapshot;
  });
  const having = (key) => log.filter((entry) => key in entry);
  return {
    input,
    log,
    events: having('event').map(({ event }) => event),
    states: having('state').map(({ state }) => state),
    actions: having('action'),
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

const standIn = {
  getInitialSnapshot: (_scope, input) => ({ status: 'active', input }),
  transition: (snapshot, { type, output }) =>
    type === 'standIn.end' ? { ...snapshot, status: 'done', output } : snapshot,
  getPersistedSnapshot: (snapshot) => snapshot,
};

function withStandIns(machine, actions = {}) {
  const actors = Object.fromEntries(Object.keys(machine.implementations.actors).map((src) => [src, standIn]));
  return machine.provide({ actors, actions });
}

/** XState's automatic done events carry no output, so each running child is given its samples. */
const createSampler =
  ({ effects = {}, events = () => [] }) =>
  (snapshot) => {
    if (snapshot.status !== 'active') return [];
    const endings = Object.entries(snapshot.children).flatMap(([actorId, child]) => {
      if (!child) return [];
      const samples = effects[child.src];
      assert(samples, `The model has no outputs for the effect "${child.src}".`);
      const outputs = Array.isArray(samples) ? samples : samples(child.getSnapshot().input, snapshot);
      return outputs.map((output) => ({ type: `xstate.done.actor.${actorId}`, actorId, output }));
    });
    return [...endings, ...events(snapshot)];
  };

/** The search for simple paths asks for the same snapshot's key very many times. */
function createSerializer(serialize = ({ context }) => context) {
  const keys = new WeakMap();
  return (snapshot) => {
    if (!keys.has(snapshot)) keys.set(snapshot, JSON.stringify([snapshot.status, snapshot.value, serialize(snapshot)]));
    return keys.get(snapshot);
  };
}

/** Simple paths skip loops, so each edge is also taken after the shortest path to its source. */
const edgePaths = (adjacency, shortestPaths, serializeState) =>
  shortestPaths.flatMap(({ state, steps }) =>
    Object.values(adjacency[serializeState(state)].transitions).map((edge) => [...steps, edge]),
  );

/** A path that begins another is replayed as part of it. */
function longestOnly(paths) {
  const root = new Map();
  const branches = paths.map(({ steps }) =>
    steps.slice(1).reduce((branch, { event }) => {
      if (!branch.has(event)) branch.set(event, new Map());
      return branch.get(event);
    }, root),
  );
  return paths.filter((_, index) => branches[index].size === 0).map(({ steps }) => steps);
}

function declaredTransitions(node) {
  const own = [...node.transitions, ['always', node.always ?? []]].flatMap(([trigger, transitions]) =>
    transitions.map((transition, index) => {
      const guard = transition.guard ? ` [${transition.guard.type ?? transition.guard.name ?? transition.guard}]` : '';
      const target = transition.target?.map(({ id }) => id).join(', ') ?? 'itself';
      return { transition, label: `${node.id}: ${trigger} #${index + 1}${guard} -> ${target}` };
    }),
  );
  return [...own, ...Object.values(node.states).flatMap(declaredTransitions)];
}

function explaining(steps, input, action) {
  try {
    action();
  } catch (error) {
    const path = steps.map(({ event, state }) => `  ${JSON.stringify(event)} -> ${JSON.stringify(state.value)}`);
    throw new Error(`${error.message}\nInput: ${JSON.stringify(input)}\nPath:\n${path.join('\n')}`, { cause: error });
  }
}
