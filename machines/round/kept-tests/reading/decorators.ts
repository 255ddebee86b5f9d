import type { Part } from './part.ts';
import type { Syntax } from './syntax.ts';

/** Moves decorators onto what they decorate, so that one test's cannot stand in for another's. */
export function attachDecorators(parts: Part[], syntax: Syntax): Part[] {
  const attached: Part[] = [];
  for (let index = 0; index < parts.length; index++) {
    const first = parts[index] as Part;
    const decorators: Part[] = [];
    while (first.opens) {
      const end = decoratorEnd(parts, index, syntax);
      if (end === index || end >= parts.length) break;
      decorators.push(
        ...parts.slice(index, end).map((part, at): Part => ({ ...part, opens: at ? undefined : 'statement' })),
      );
      index = end;
    }
    const { opens, indent } = first;
    attached.push(decorators.length > 0 ? { ...(parts[index] as Part), opens, indent, decorators } : first);
  }
  return attached;
}

function decoratorEnd(parts: Part[], start: number, { decorator }: Syntax): number {
  if (!decorator || parts[start]?.text !== decorator) return start;
  if (decorator === '[') return start + 1;
  let end = start + 2;
  if (decorator === '#') return parts[start + 1]?.text === '[' ? end : start;
  while (parts[end]?.text === '.') end += 2;
  return parts[end]?.text === '(' ? end + 1 : end;
}
