import { type Insertion, insertionsIn, withInsertions } from './insertions.ts';
import type { Language } from './language.ts';
import { languageOf } from './languages.ts';
import { bodyAfter, codeOf, type Span, statementsIn } from './outline.ts';
import { saysSkip } from './skipping-names.ts';
import { headsOf } from './stretches.ts';

/** Another package can skip a test that it is handed. */
const HANDS_OVER = /\b(\w+)\.\w+\((?:[^()]*, )?t[,)]/g;

/**
 * The files, by path, in which each test that says nothing of skipping passes at once. So do hooks, and loading goes on
 * whatever it raises, unless a test that stays whole may need them.
 */
export function hollowed(
  files: { path: string; text: string }[],
  skipping: Set<string>,
  changed: string[],
): Map<string, string> {
  const ownPackages = new Set(['assert', 'require', ...changed.flatMap((path) => path.split(/\W/))]);
  const maySkip = (code: string): boolean =>
    saysSkip(code, skipping) || [...code.matchAll(HANDS_OVER)].some(([, name = '']) => !ownPackages.has(name));
  const outlines = files.flatMap(({ path, text: original }) => {
    const language = languageOf(path);
    if (!language) return [];
    const text = language.bracing ? original.replace(...language.bracing) : original;
    const code = codeOf(text, language);
    const [tests = [], hooks = []] = [language.test, language.hook].map((pattern) => headsOf(code, pattern));
    const speaks = (head: Span) => maySkip(code.slice(head.start, bodyAfter(code, head, language).end));
    const silent = tests.filter((head) => !speaks(head));
    const isSilent = silent.length === tests.length && !hooks.some(speaks);
    return [{ path, text, code, language, tests, hooks, silent, isSilent }];
  });
  const areAllSilent = outlines.every(({ isSilent }) => isSilent);

  return new Map(
    outlines.flatMap(({ path, text, code, language, tests, hooks, silent, isSilent }) => {
      // A file with no tests serves those of other files.
      const heads = (tests.length > 0 ? isSilent : areAllSilent) ? [...silent, ...hooks] : silent;
      const guards = silent.length > 0 ? guardedLoads(code, language, maySkip) : [];
      const insertions = [...heads.flatMap((head) => leaving(code, head, language)), ...guards];
      return insertions.length > 0 ? [[path, withInsertions(text, insertions)] as const] : [];
    }),
  );
}

function leaving(code: string, head: Span, language: Language): Insertion[] {
  const body = bodyAfter(code, head, language);
  const [first] = statementsIn(code, body, language);
  if (!first || !language.leave) return [];
  // A runner waits for a callback, and wants a fixture to yield.
  const callback = language.hoisted && /\((done|cb|callback|next)\)/.exec(code.slice(head.start, head.end))?.[1];
  const yields = language.guardedLoad && /\byield\b/.test(code.slice(body.start, body.end));
  const leave = callback ? language.leave.replace(';', ` ${callback}();`) : language.leave;
  return [insertionsIn(code, language).before(first, yields ? `yield; ${leave}` : leave)];
}

function guardedLoads(code: string, language: Language, maySkip: (code: string) => boolean): Insertion[] {
  const [opening, closing] = language.guardedLoad?.split('$&') ?? [];
  if (!opening || !closing) return [];
  return statementsIn(code, { start: 0, end: code.length }, language)
    .filter(({ code }) => language.load?.test(code) && !code.includes('__future__') && !maySkip(code))
    .flatMap(({ start, end }) => [
      { offset: start, text: opening },
      { offset: end, text: closing },
    ]);
}
