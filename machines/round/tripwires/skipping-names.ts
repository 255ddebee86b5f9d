import { languageOf } from './languages.ts';
import { depthOf, openersOf } from './nesting.ts';
import { codeOf } from './outline.ts';

interface File {
  path: string;
  text: string;
}

/** How tests skip themselves, or ask a library to. */
const SKIP =
  /\b(?:skip(?!_\w)\w*|skip_(?:if|unless|test)\w*|importorskip|xfail|assum(?:e|ing)\w*|\w*(?:TestAborted|AssumptionViolated)\w*|getfixturevalue|requires)\b|\.todo\b|^\s*(?:pending|omit)\b/im;
const FRAMEWORK = /\b(?:pytest|unittest|testing|junit|testng|minitest|rspec|mocha|vitest|node:test)\b/i;
const DEFINES =
  /\b(?:class|def|func(?: \([^()]*\))?|function|fun|void|const|let|var|as) +(\w+)|^\s*(?:(?:module\.)?exports\.)?(\w+) *(?:=(?!=)|: *(?:async|function|\()|\([^()]*\) *\{)/;
const KEYWORD = /^(?:if|for|while|switch|catch|when|_)$/;
const LONGEST_CHAIN = 4;

export const saysSkip = (code: string, names: Set<string>): boolean =>
  SKIP.test(code) || (names.size > 0 && (code.match(/\w+/g) ?? []).some((word) => names.has(word)));

/** The helpers, fixtures, aliases and modules through which a test may skip itself, in the tests and in the input's code. */
export function skippingNames(tests: File[], others: File[]): Set<string> {
  const files = [...tests, ...others.filter(({ text }) => FRAMEWORK.test(text))].map(({ path, text }) => {
    const language = languageOf(path.replace(/\.go$/, '_test.go'));
    return { path, lines: (language ? codeOf(text, language) : text).split('\n') };
  });
  const names = new Set<string>();
  for (let turn = 0, known = -1; turn < LONGEST_CHAIN && names.size > known; turn++) {
    known = names.size;
    for (const { path, lines } of files)
      for (const [index, line] of lines.entries())
        if (saysSkip(line, names)) for (const name of ownersOf(path, lines, index)) names.add(name);
  }
  return names;
}

/** What a line and the blocks around it define, going by indentation. A line outside them all runs when its module loads. */
function ownersOf(path: string, lines: string[], index: number): string[] {
  if (/^\s*@/.test(lines[index] ?? '')) return [];
  const owners: string[] = [];
  let isInFunction = false;
  for (const at of [index, ...openersOf(lines, index)]) {
    const line = lines[at] ?? '';
    const [, declared, assigned] = DEFINES.exec(line) ?? [];
    const name = declared ?? assigned;
    const isFunction = /\b(?:def|func|function|fun|void)\b|=>|\) *\{/.test(line);
    // A local variable's name would excuse every test that has one like it.
    if (name && !KEYWORD.test(name) && (isFunction || depthOf(line) === 0)) owners.push(name);
    isInFunction ||= isFunction;
  }
  const module = /(\w+)(?:\/__init__)?\.\w+$/.exec(path)?.[1];
  return isInFunction || !module ? owners : [...owners, module];
}
