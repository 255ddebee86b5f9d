import { type JsonObject, parseJson } from '../../text/json.ts';

// It bounds how often a character is read again, in text that opens objects and never closes them.
const DEEPEST = 32;
const BETWEEN_STRINGS = /[\s\d:,.+\-Eaeflnrstu[\]]/;

export interface FoundObject {
  value: JsonObject;
  /** Of its text. */
  length: number;
}

/** The JSON objects in a text, in order, whatever stands around them. One inside another is not given apart. */
export function objectsIn(text: string): FoundObject[] {
  const found: FoundObject[] = [];
  const opening = /\{\s*"/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    const value = end && parseJson(text.slice(match.index, end));
    if (!end || !value) continue;
    found.push({ value: value as JsonObject, length: end - match.index });
    opening.lastIndex = end;
  }
  return found;
}

function endOfObject(text: string, start: number): number | undefined {
  let [depth, isInString] = [0, false];
  for (let at = start; at < text.length && depth <= DEEPEST; at++) {
    const character = text.charAt(at);
    if (character === '"') isInString = !isInString;
    else if (isInString) {
      if (character === '\n') return undefined;
      if (character === '\\') at++;
    } else if (character === '{') depth++;
    else if (character === '}') {
      if (--depth === 0) return at + 1;
    } else if (!BETWEEN_STRINGS.test(character)) return undefined;
  }
  return undefined;
}
