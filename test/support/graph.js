import assert from 'node:assert/strict';
import { getAdjacencyMap, getShortestPaths, getSimplePaths } from '@xstate/graph';
import { follow } from './law.js';
import { replay, withStandIns } from './replay.js';
import { listedTransitions } from './transitions.js';

// A machine that counts or loops for ever fails the proof, and does not hang it.
const MOST_EDGES = 5000;
const MOST_MICROSTEPS = 100;

/**
 * Replays every edge and every simple path of a machine on a real actor, and fails unless the machine has exactly the
 * listed transitions and each was taken. Each child actor is replaced by a stand-in that ends when the path says so.
 *
 * @param model.transitions The list that `transitions.js` describes: its text, or the URL of its file.
 * @param model.inputs    Machine inputs. Each is explored in full, those that `check` appends included.
 * @param model.effects   By `src`: the outputs that a child may end with, as a list or as `(input, snapshot) => list`.
 *                        An empty list never ends. Every child that is started needs an entry.
 * @param model.events    `(snapshot) => events` that may arrive from outside or from a child.
 * @param model.serialize `(snapshot) => value`: the part of the context that tells states apart; all of it by default.
 *                        Leaving out something that a guard reads fails the replay, where the two then part ways.
 * @param model.toParent  Names of the actions that send to a parent. The search has none, so only the replay runs them.
 * @param model.law       `(input) => generator`: all that the machine must do, as `law.js` describes.
 * @param model.check     `(trace) => void`: asserts invariants, once per path. See `replay.js` for the trace.
 */
export const prove = (machine, model) => proveInParts(machine, model, [{}]);

/**
 * The same for a machine with too many paths to walk at once. Each part overrides some of the model and is explored
 * by itself. Together they must take every listed transition.
 *
 * @param parts[].name Printed with the part's counts.
 */
export function proveInParts(machine, shared, parts) {
  // Not console.log, which some reporters hide when the test passes.
  const print = shared.print ?? ((line) => process.stdout.write(`${line}\n`));
  const spoken = ({ paths, edges, states }) => `${paths} simple paths, ${edges} edges, ${states} states`;
  const logic = withStandIns(machine);
  const listed = listedTransitions(logic, shared.transitions);
  const taken = new Set();
  const total = { states: 0, paths: 0, edges: 0 };
  for (const part of parts) {
    const count = explore(logic, { ...shared, ...part, effects: { ...shared.effects, ...part.effects } }, taken);
    if (part.name) print(`${machine.id}, ${part.name}: ${spoken(count)}`);
    for (const key of Object.keys(total)) total[key] += count[key];
  }
  const missed = listed.filter(({ transition }) => !taken.has(transition)).map(({ line }) => line);
  print(`${machine.id}: ${spoken(total)}, ${listed.length - missed.length}/${listed.length} listed transitions`);
  assert(missed.length === 0, `No path of ${machine.id} takes:\n${missed.join('\n')}`);
}

function explore(logic, model, taken) {
  const orphan = logic.provide({ actions: Object.fromEntries((model.toParent ?? []).map((name) => [name, () => {}])) });
  orphan.options = { maxIterations: MOST_MICROSTEPS };
  const { serialize = ({ context }) => context } = model;
  const serializeState = (snapshot) => JSON.stringify([snapshot.status, snapshot.value, serialize(snapshot)]);
  const count = { states: 0, paths: 0, edges: 0 };
  for (const input of model.inputs) {
    const graph = graphOf(orphan, { input, serializeState, events: createSampler(model), limit: MOST_EDGES });
    const unwalked = createPathFilter();
    const walk = (paths) => {
      for (const path of unwalked(paths)) {
        explaining(path, input, () => {
          const trace = replay(logic, input, path, serializeState, taken);
          if (model.law) follow(model.law(input), trace);
          model.check?.(trace);
        });
      }
    };
    // Edges go first: they are few, and a broken machine may have too many simple paths to list.
    walk(graph.edgePaths());
    const paths = graph.simplePaths();
    walk(paths);
    count.paths += paths.length;
    count.edges += graph.nodes.flatMap(({ edges }) => edges).length;
    count.states += graph.nodes.length;
  }
  return count;
}

/** Runs the machine once per edge. The searches then run over state numbers, which is far cheaper. */
function graphOf(machine, options) {
  const adjacency = Object.entries(getAdjacencyMap(machine, options));
  const numbers = new Map(adjacency.map(([key], number) => [key, number]));
  const nodes = adjacency.map(([, { transitions }], number) => ({
    number,
    edges: Object.values(transitions).map(({ event, state }, index) => {
      const key = options.serializeState(state);
      return { index, event, key, value: state.value, target: numbers.get(key) };
    }),
  }));
  const search = (algorithm) =>
    algorithm(
      { getInitialSnapshot: () => nodes[0], transition: (_, { target }) => nodes[target] },
      {
        events: ({ edges }) => edges,
        serializeState: ({ number }) => `state ${number}`,
        serializeEvent: ({ index }) => `edge ${index}`,
      },
    ).map(({ state, steps }) => ({ end: state, path: steps.slice(1).map(({ event }) => event) }));
  const isTree = nodes.flatMap(({ edges }) => edges).length === nodes.length - 1;
  return {
    nodes,
    // Simple paths skip loops, so each edge is also taken after the shortest path to its source, and again after the
    // source's own loops, whose effect may show only then.
    edgePaths: () =>
      search(getShortestPaths).flatMap(({ end, path }) => {
        const loops = end.edges.filter(({ target }) => target === end.number);
        return end.edges.flatMap((edge) => [
          [...path, edge],
          ...(loops.includes(edge) ? [] : [[...path, ...loops, edge]]),
        ]);
      }),
    // In a tree they are the shortest paths, and the search for simple ones walks all of it for each state.
    simplePaths: () => search(isTree ? getShortestPaths : getSimplePaths).map(({ path }) => path),
  };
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

/** Drops each path that was walked before, or that begins another and so is replayed as part of it. */
function createPathFilter() {
  const root = new Map();
  const walked = new Set();
  const grow = (branch, edge) => branch.get(edge) ?? branch.set(edge, new Map()).get(edge);
  return (paths) => {
    const tips = paths.map((path) => path.reduce(grow, root));
    return paths.filter((_, index) => tips[index].size === 0 && !walked.has(tips[index]) && walked.add(tips[index]));
  };
}

function explaining(path, input, action) {
  try {
    action();
  } catch (error) {
    const steps = path.map(({ event, value }) => `  ${JSON.stringify(event)} -> ${JSON.stringify(value)}`);
    throw new Error(`${error.message}\nInput: ${JSON.stringify(input)}\nPath:\n${steps.join('\n')}`, { cause: error });
  }
}
