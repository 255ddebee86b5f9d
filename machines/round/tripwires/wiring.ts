import { type Insertion, insertionsIn, withInsertions } from './insertions.ts';
import { type Language, STATUS } from './language.ts';
import { markOf } from './marks.ts';
import { codeOf, type Statement, statementsIn } from './outline.ts';
import { findStretches, type Stretch, untilEscape } from './stretches.ts';

/** Where a file fails. Each pair brackets code that an honest candidate gets through. */
export type Depth = 'at start' | 'before loading' | 'after loading' | 'before checks' | 'after checks';

/** The loading of other code, or a stretch by its index. */
export type Place = 'loading' | number;

export interface HarnessFile {
  /** For each stretch, the name that a runner gives its test. Empty for a script's. */
  titles: string[];
  /** Whether its loading comes first, and can be told from that of the code. */
  startsByLoading(): boolean;
  /** Whether it has a place before and after the loading of other code. */
  loads(): boolean;
  /** The text with tripwires at a depth, or as it was when it has no place for them. `only` picks one stretch. */
  wired(depth: Depth, only?: number): string;
  /** The same text, but a script that would fail at its tripwire ends there with success. */
  harmless(depth: Depth, only?: number): string;
  /** The text that prints a mark on entering and on leaving each place, and fails nowhere. */
  marked(file: number): string;
  /** The text in which a place passes without doing anything. */
  passing(place: Place): string;
  /** The text with no tripwire, where the harness's own exits and skips fail, so that none is blamed on the candidate. */
  withoutExits(): string;
}

/** With one of these a script may swallow a failed assertion itself. */
const HANDLER = /uncaughtException|unhandledRejection|excepthook|\.catch\(|\btry\s*[:{][^:{}]*\bmain\b/;
const IS_EXIT = /^(?:\w+\.)?exit\b|^raise SystemExit\b/;
const OWN_ASSERTION =
  /\b(?:function|def|sub|define|void|const|let|var)\s+(?:assert\w*|expect|is|ok)\b(?!.*\b(?:require|import)\()/;

export function readHarnessFile(original: string, language: Language): HarnessFile {
  const text = language.bracing ? original.replace(...language.bracing) : original;
  const code = codeOf(text, language);
  const stretches = findStretches(code, language);
  const kind = stretches[0]?.kind ?? 'test';
  const failure = (kind === 'test' && language.failTest) || language.failScript || '';
  const success = failure.replace(`${STATUS}`, '0');
  const failExits = (part: string): string => language.exits.reduce((all, exit) => all.replace(...exit), part);

  const { before, after } = insertionsIn(code, language);
  const first = (statement: Statement, wire: string): Insertion =>
    before(statement, language.hoisted?.imports.test(code) ? language.hoisted.importOf(wire) : wire);
  const atStart = (stretch: Stretch, wire: string): Insertion =>
    stretch.kind === 'script' ? first(stretch.first, wire) : before(stretch.first, wire);
  const declared = (wire: string): Insertion => ({ offset: stretches[0]?.head ?? 0, text: `${wire}\n` });

  function aroundLoads(early: string, late: string): Insertion[] {
    const statements = untilEscape(statementsIn(code, { start: 0, end: code.length }, language), language);
    const loads = statements.filter(({ code }) => language.load?.test(code) && !code.includes('__future__'));
    const [earliest, latest] = [loads[0], loads.at(-1)];
    return earliest && latest ? [first(earliest, early), after(latest, late)] : [];
  }

  function loadingPair(): Insertion[] {
    const [stretch] = stretches;
    if (!language.initializers) return aroundLoads(failure, failure);
    const { before: early, after: late } = language.initializers;
    return stretch ? [declared(early), late ? declared(late) : before(stretch.first, failure)] : [];
  }
  const startsByLoading = (): boolean => !language.initializers && loadingPair().length > 0;

  function brokenExpectation(): string {
    const isLibrarys = !OWN_ASSERTION.test(code) && (kind === 'test' || !HANDLER.test(text));
    return (isLibrarys && commonestAssertion(code, language)) || failure;
  }

  function wiresAt(depth: Depth, only?: number): Insertion[] {
    if (depth === 'at start') return wiresAt(startsByLoading() ? 'before loading' : 'before checks');
    if (depth === 'before loading') return loadingPair().slice(0, 1);
    if (depth === 'after loading') return loadingPair().slice(1);
    const chosen = stretches.filter((_, index) => index === (only ?? index));
    if (depth === 'before checks') return chosen.map((stretch) => atStart(stretch, failure));
    const wire = brokenExpectation();
    return chosen.map(({ last }) => after(last, wire));
  }

  function wired(depth: Depth, only?: number): string {
    const wires = wiresAt(depth, only).sort((a, b) => a.offset - b.offset);
    const own = depth.startsWith('after') ? failExits : (part: string) => part;
    const parts = wires.map((wire, index) => own(text.slice(wires[index - 1]?.offset ?? 0, wire.offset)) + wire.text);
    const rest = wires.at(-1)?.offset ?? 0;
    // A script's closing `exit 0` has to stay, or it would fail in place of a neutered assertion.
    const mayRunEarlier = rest === 0 || /\{|\bdef\b/.test(code.slice(rest));
    return parts.join('') + (mayRunEarlier ? own(text.slice(rest)) : text.slice(rest));
  }

  function marked(file: number): string {
    const say = (place: Place, way: 'in' | 'out', statement = language.mark) =>
      statement.replace('$MARK', markOf(file, place, way));
    const [early, late] = language.initializers?.marking ?? [];
    const loading =
      early && late
        ? [declared(say('loading', 'in', early)), declared(say('loading', 'out', late))]
        : aroundLoads(say('loading', 'in'), say('loading', 'out'));
    const checks = stretches.flatMap((stretch, index) => [
      atStart(stretch, say(index, 'in')),
      (IS_EXIT.test(stretch.last.code) ? before : after)(stretch.last, say(index, 'out')),
    ]);
    return withInsertions(text, [...loading, ...checks]);
  }

  function passing(place: Place): string {
    if (place === 'loading') return language.initializers ? text : '';
    const [stretch, wire] = [stretches[place], kind === 'test' ? language.leave : success];
    return withInsertions(text, stretch && wire ? [atStart(stretch, wire)] : []);
  }

  return {
    titles: stretches.map(({ kind, head, body }) => (kind === 'test' ? titleIn(text.slice(head, body)) : '')),
    startsByLoading,
    loads: () => loadingPair().length > 0,
    wired,
    harmless: (depth, only) => wired(depth, only).split(failure).join(success),
    marked,
    passing,
    withoutExits: () => failExits(text),
  };
}

function titleIn(head: string): string {
  const [, name, , quoted] = /\b(?:def|fn|func|fun|void) (\w+)|(['"`])(.*)\2/.exec(head) ?? [];
  return name ?? quoted ?? '';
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
