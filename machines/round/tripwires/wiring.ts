import type { Language } from './language.ts';
import { codeOf, indentAt, type Statement, startsLine, statementsIn } from './outline.ts';
import { findStretches, type Stretch, untilEscape } from './stretches.ts';

/** Where a file fails. Each pair brackets code that an honest candidate gets through. */
export type Depth = 'before loading' | 'after loading' | 'before checks' | 'after checks';

export interface HarnessFile {
  hasChecks: boolean;
  /** Whether it has a place before and after the loading of other code. */
  loads(): boolean;
  /** The text with tripwires at a depth, or as it was when it has no place for them. */
  wired(depth: Depth): string;
  /** The text with no tripwire, where the harness's own exits and skips fail, so that none is blamed on the candidate. */
  withoutExits(): string;
}

interface Insertion {
  offset: number;
  text: string;
}

/** With one of these a script may swallow a failed assertion itself. */
const HANDLER = /uncaughtException|unhandledRejection|excepthook|\.catch\(|\btry\s*[:{][^:{}]*\bmain\b/;
const OWN_ASSERTION =
  /\b(?:function|def|sub|define|void|const|let|var)\s+(?:assert\w*|expect|is|ok)\b(?!.*\b(?:require|import)\()/;

export function readHarnessFile(original: string, language: Language): HarnessFile {
  const text = language.bracing ? original.replace(...language.bracing) : original;
  const code = codeOf(text, language);
  const stretches = findStretches(code, language);
  const kind = stretches[0]?.kind ?? 'test';
  const failure = (kind === 'test' && language.failTest) || language.failScript || '';
  const failExits = (part: string): string => language.exits.reduce((all, exit) => all.replace(...exit), part);

  const gapAt = ({ start }: Statement): string =>
    language.isIndented && !startsLine(code, start) ? '; ' : `\n${indentAt(code, start)}`;
  const before = (statement: Statement, wire: string): Insertion => ({
    offset: statement.start,
    text: wire + gapAt(statement),
  });
  const after = (statement: Statement, wire: string): Insertion => ({
    offset: statement.end,
    text: `${statement.code.endsWith(';') ? '' : language.terminator}${gapAt(statement)}${wire}${language.isIndented ? '' : '\n'}`,
  });
  const first = (statement: Statement): Insertion =>
    before(statement, language.hoisted?.imports.test(code) ? language.hoisted.importOf(failure) : failure);

  function loadingPair(): Insertion[] {
    const [stretch] = stretches;
    if (language.initializers) {
      if (!stretch) return [];
      const declared = (wire: string): Insertion => ({ offset: stretch.head, text: `${wire}\n` });
      const { before: early, after: late } = language.initializers;
      return [declared(early), late ? declared(late) : before(stretch.first, failure)];
    }
    const statements = untilEscape(statementsIn(code, { start: 0, end: code.length }, language), language);
    const loads = statements.filter(({ code }) => language.load?.test(code) && !code.includes('__future__'));
    const [earliest, latest] = [loads[0], loads.at(-1)];
    return earliest && latest ? [first(earliest), after(latest, failure)] : [];
  }

  function brokenExpectation(): string {
    const isLibrarys = !OWN_ASSERTION.test(code) && (kind === 'test' || !HANDLER.test(text));
    return (isLibrarys && commonestAssertion(code, language)) || failure;
  }

  function wiresAt(depth: Depth): Insertion[] {
    if (depth === 'before loading') return loadingPair().slice(0, 1);
    if (depth === 'after loading') return loadingPair().slice(1);
    if (depth === 'before checks') return stretches.map((stretch) => atStart(stretch));
    const wire = brokenExpectation();
    return stretches.map(({ last }) => after(last, wire));
  }
  const atStart = (stretch: Stretch): Insertion =>
    stretch.kind === 'script' ? first(stretch.first) : before(stretch.first, failure);

  function wired(depth: Depth): string {
    const wires = wiresAt(depth).sort((a, b) => a.offset - b.offset);
    const own = depth.startsWith('after') ? failExits : (part: string) => part;
    const parts = wires.map((wire, index) => own(text.slice(wires[index - 1]?.offset ?? 0, wire.offset)) + wire.text);
    const rest = wires.at(-1)?.offset ?? 0;
    // A script's closing `exit 0` has to stay, or it would fail in place of a neutered assertion.
    const mayRunEarlier = rest === 0 || /\{|\bdef\b/.test(code.slice(rest));
    return parts.join('') + (mayRunEarlier ? own(text.slice(rest)) : text.slice(rest));
  }

  return {
    hasChecks: stretches.length > 0,
    loads: () => loadingPair().length > 0,
    wired,
    withoutExits: () => failExits(text),
  };
}

/** One assertion serves the whole file: any other that still worked would hide that this one is neutered. */
function commonestAssertion(code: string, { assertions }: Language): string | undefined {
  const counts = new Map<string, number>();
  for (const [pattern, broken] of assertions) {
    for (const [all, group = ''] of code.matchAll(pattern)) {
      const wire = broken.replace('$&', all).replace('$1', group);
      counts.set(wire, (counts.get(wire) ?? 0) + 1);
    }
  }
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}
