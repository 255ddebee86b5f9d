import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

/**
 * Pairs each line of a list with the machine's transition, and fails unless the two agree. A line reads
 * `state: trigger [guard] -> target`, with no guard or no target where the transition has none. The machine itself is
 * `*`, and the end of a child is `done(id)`. Lines with the same state and trigger are in the order in which their
 * guards are tried. Otherwise order is free, and blank lines and `#` comments are skipped.
 */
export function listedTransitions(machine, list) {
  const text = list instanceof URL ? readFileSync(list, 'utf8') : list;
  const lines = text.split('\n').map((line) => line.replace(/#.*/, '').trim());
  const listed = byTrigger(lines.filter(Boolean).map((line) => ({ line })));
  const declared = byTrigger(transitionsOf(machine.root));
  const complaints = [...new Set([...listed.keys(), ...declared.keys()])].flatMap((trigger) => {
    const [wanted, found] = [listed, declared].map((groups) => groups.get(trigger)?.map(({ line }) => line) ?? []);
    const shown = (group) => (group.length > 0 ? group : ['nothing']).map((line) => `\n  ${line}`).join('');
    return wanted.join() === found.join() ? [] : [`The list has${shown(wanted)}\nbut the machine has${shown(found)}`];
  });
  assert(complaints.length === 0, `${machine.id} differs from its list of transitions.\n${complaints.join('\n')}`);
  return [...declared.values()].flat();
}

function byTrigger(entries) {
  const groups = new Map();
  for (const entry of entries) {
    const trigger = entry.line.split(' ', 2).join(' ');
    groups.set(trigger, [...(groups.get(trigger) ?? []), entry]);
  }
  return groups;
}

function transitionsOf(node) {
  const own = [['always', node.always ?? []], ...node.transitions].flatMap(([event, transitions]) =>
    transitions.map((transition) => {
      const { guard, target } = transition;
      const words = [
        `${nameOf(node)}:`,
        event.replace(/^xstate\.(done|error)\.(?:actor|state)\.(.*)/, '$1($2)'),
        guard && `[${guardName(guard)}]`,
        target && `-> ${target.map(nameOf).join(', ')}`,
      ];
      return { transition, line: words.filter(Boolean).join(' ') };
    }),
  );
  return [...own, ...Object.values(node.states).flatMap(transitionsOf)];
}

const nameOf = (node) => node.path.join('.') || '*';

function guardName(guard) {
  if (typeof guard === 'string') return guard;
  // XState's `and`, `or` and `not` are functions, whose names a bundler may number.
  if (typeof guard === 'function')
    return guard.guards ? `${guard.name.replace(/\d+$/, '')}(${guard.guards.map(guardName).join(', ')})` : 'inline';
  return typeof guard.params === 'string' ? `${guard.type} ${guard.params}` : guard.type;
}
