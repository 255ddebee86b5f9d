import { type AnyTransitionDefinition, and, not, or } from 'xstate';

interface Reference {
  type?: string;
  params?: unknown;
  /** XState's `and`, `or` and `not` differ only in this. */
  check?: unknown;
  guards?: unknown[];
}

/** Such as `done 2. [hasGrant(commit)]`. Alternatives are numbered, since the first that holds is taken. */
export function transitionLabel(transition: AnyTransitionDefinition, alternatives: AnyTransitionDefinition[]): string {
  const hasRivals = alternatives.length > 1;
  const order = hasRivals && `${alternatives.indexOf(transition) + 1}.`;
  const guard = transition.guard ? `[${guardLabel(transition.guard)}]` : hasRivals && '[else]';
  // Most actions only keep books. Those with a word for a parameter name an outcome, and with no target they are all there is.
  const actions = transition.actions.filter((action) => !transition.target || wordOf(action)).flatMap(nameOf);
  return [triggerOf(transition.eventType), order, guard, actions.length > 0 && `/ ${actions.join(', ')}`]
    .filter(Boolean)
    .join(' ');
}

function triggerOf(event: string): string {
  if (!event.startsWith('xstate.done.')) return event || 'always';
  return event.endsWith('.*') ? `${event.split('.').at(-2)} done` : 'done';
}

function guardLabel(guard: unknown, isNested = false): string {
  const { check, guards } = guard as Reference;
  if (!guards) return nameOf(guard)[0] ?? 'unnamed guard';
  const parts = guards.map((part) => guardLabel(part, true));
  const isMadeBy = (combined: unknown): boolean => check === (combined as Reference).check;
  if (isMadeBy(not(() => true))) return `not ${parts[0]}`;
  const joined = parts.join(isMadeBy(and([])) ? ' and ' : isMadeBy(or([])) ? ' or ' : ', ');
  return isNested ? `(${joined})` : joined;
}

function nameOf(reference: unknown): string[] {
  if (typeof reference === 'string') return [reference];
  if (typeof reference === 'function') return [];
  const word = wordOf(reference);
  return [`${(reference as Reference).type}${word ? `(${word})` : ''}`];
}

function wordOf(reference: unknown): string | undefined {
  const { params } = reference as Reference;
  return typeof params !== 'function' && typeof params !== 'object' && params !== undefined
    ? /^\S+$/.exec(String(params))?.[0]
    : undefined;
}
