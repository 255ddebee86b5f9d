import { readFileSync, statSync } from 'node:fs';
import { orUndefined } from '../../../errors/or-undefined.ts';

const MOST_BYTES = 65_536;
const ASSIGNMENT = /\b((?:ANTHROPIC|CLAUDE_CODE|OPENAI|CODEX)_\w+|AWS_PROFILE)["'\]]* ?:?=(?!=) ?("[^"\n]*"|\S*)/g;

/** What can be told of a user's script around an agent program without running it. */
export interface Wrapper {
  /** Without comments. Empty for a program that is no short script. */
  text: string;
  /** The provider's variables that it gives a value, each as it is written. */
  sets: Record<string, string>;
  /** The variables that it takes those values from. */
  reads: string[];
}

export function readWrapper(path: string): Wrapper {
  const source = orUndefined(() => statSync(path).size <= MOST_BYTES && readFileSync(path, 'utf8')) || '';
  const text = source.startsWith('#!') ? source.replace(/^\s*#.*/gm, '') : '';
  const assignments = [...text.matchAll(ASSIGNMENT)].filter(([, , value = '']) => /[^"';]/.test(value));
  return {
    text,
    sets: Object.fromEntries(assignments.map(([, name, value = '']) => [name, value.replace(/["';]/g, '')])),
    reads: assignments
      .flatMap(([, , value = '']) => [...value.matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name))
      // The sandbox decides these.
      .filter((name) => !/^(HOME|PATH|PWD|TMPDIR|XDG_\w+)$/.test(name)),
  };
}
