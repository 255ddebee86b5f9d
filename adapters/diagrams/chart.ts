import type { AnyStateMachine, AnyStateNode } from 'xstate';
import { transitionLabel } from './labels.ts';

/** Arrows between one state and this many others would bury the main path, so they are written in the boxes. */
const HUB_DEGREE = 6;

export interface Box {
  id: string;
  title: string;
  /** What it invokes, and its transitions that have no arrow. */
  lines: string[];
  kind: 'working' | 'passing' | 'final' | 'hub';
  isStep: boolean;
  parent: Box | null;
  children: Box[];
  initial: Box | null;
}

/** All the transitions between two states of one parent. Those that cross a border join the outer states. */
export interface Arrow {
  from: Box;
  to: Box;
  labels: string[];
}

/** A machine as every format draws it. */
export interface Chart {
  root: Box;
  arrows: Arrow[];
  steps: string[];
}

interface Move {
  source: AnyStateNode;
  target: AnyStateNode | undefined;
  label: string;
}

/** `steps` are the top-level states to number. */
export function chartOf(machine: AnyStateMachine, steps: readonly string[] = []): Chart {
  const boxes = new Map<AnyStateNode, Box>();
  const root = boxOf(machine.root, null, steps, boxes);
  const box = (node: AnyStateNode): Box => boxes.get(node) as Box;
  const moves = [...boxes.keys()].flatMap(movesOf);
  const isHub = (node: AnyStateNode, own: 'source' | 'target', other: 'source' | 'target'): boolean =>
    new Set(moves.flatMap((move) => (move[own] === node && move[other]?.path[0]) || [])).size >= HUB_DEGREE;
  const isDrawn = (source: AnyStateNode, target: AnyStateNode): boolean => {
    if (source === machine.root || source === target) return false;
    if (isHub(source, 'source', 'target')) return target.order === source.order + 1;
    const isInsideOneState = source.parent === target.parent && source.parent !== machine.root;
    return isInsideOneState || !isHub(target, 'target', 'source');
  };

  const arrows: Arrow[] = [];
  for (const { source, target, label } of moves) {
    if (target && isDrawn(source, target)) {
      const [from, to] = [besides(source, target), besides(target, source)];
      const text = `${from === source ? '' : `${source.key}: `}${label}${to === target ? '' : ` → ${target.key}`}`;
      const twin = arrows.find((arrow) => arrow.from === box(from) && arrow.to === box(to));
      if (twin) twin.labels.push(text);
      else arrows.push({ from: box(from), to: box(to), labels: [text] });
    } else {
      box(source).lines.push(target ? `${label} → ${target.path.join('.')}` : label);
      if (target && isHub(target, 'target', 'source')) box(target).kind = 'hub';
    }
  }
  return { root, arrows, steps: root.children.filter(({ isStep }) => isStep).map(({ title }) => title) };
}

function boxOf(node: AnyStateNode, parent: Box | null, steps: readonly string[], boxes: Map<AnyStateNode, Box>): Box {
  const step = node.path.length === 1 ? steps.indexOf(node.key) + 1 : 0;
  const isPassing = node.invoke.length === 0 && node.transitions.size === 0;
  const box: Box = {
    id: node.id.replace(/\W/g, '_'),
    title: step ? `${step}. ${node.key}` : node.key,
    lines: node.invoke.map(
      ({ src, id }) => `invoke ${src}${hasOtherUses(node.machine.root, src, id) ? ` (${id})` : ''}`,
    ),
    kind: node.type === 'final' ? 'final' : isPassing ? 'passing' : 'working',
    isStep: step > 0,
    parent,
    children: [],
    initial: null,
  };
  boxes.set(node, box);
  box.children = Object.values(node.states).map((child) => boxOf(child, box, steps, boxes));
  box.initial = box.children.length > 0 ? (boxes.get(node.initial.target[0] as AnyStateNode) ?? null) : null;
  return box;
}

/** One effect under several ids, such as an alarm, says too little without the id. */
const hasOtherUses = (node: AnyStateNode, src: unknown, id: string): boolean =>
  node.invoke.some((other) => other.src === src && other.id !== id) ||
  Object.values(node.states).some((child) => hasOtherUses(child, src, id));

const movesOf = (source: AnyStateNode): Move[] =>
  [source.always ?? [], ...source.transitions.values()].flatMap((alternatives) =>
    alternatives.flatMap((transition) =>
      (transition.target ?? [undefined]).map((target) => ({
        source,
        target,
        label: transitionLabel(transition, alternatives),
      })),
    ),
  );

/** The state around `node` that has the same parent as a state around `other`. */
function besides(node: AnyStateNode, other: AnyStateNode): AnyStateNode {
  const { parent } = node;
  return !parent || parent.path.every((key, depth) => other.path[depth] === key) ? node : besides(parent, other);
}
